#include "fabric/formats/pasted_text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"

namespace ibscope {
namespace {

using namespace std::string_view_literals;

constexpr char kEscape = '\x1b';
// No terminal has a longer line, and a copy of a huge one would double the memory that its file takes.
constexpr size_t kLongestPastedLine = size_t{1} << 20;

// `text` starts with ESC. The forms are those of ECMA-48.
size_t escape_sequence_length(std::string_view text) {
  if (text.substr(1).starts_with(']')) {
    // A window title ends in BEL, or in another sequence.
    const size_t end = std::min(text.find_first_of("\a\x1b", 1), text.size());
    return text.substr(end).starts_with('\a') ? end + 1 : end;
  }
  const bool has_parameters = text.substr(1).starts_with('[');
  size_t end = has_parameters ? 2 : 1;
  while (end < text.size() && text[end] >= ' ' && text[end] <= (has_parameters ? '?' : '/')) {
    ++end;
  }
  return std::min(end + 1, text.size());
}

// A word processor curls every quote. Where a straight one has survived, or there is just an apostrophe, the
// curly ones are part of a name.
bool was_autocorrected(std::string_view line) {
  const auto holds = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
  return !holds("\"") && (holds("\u201c") || holds("\u201d") || holds("\u2018") ||
                          line.find("\u2019") != line.rfind("\u2019"));
}

// Returns NUL for a character that autocorrection does not make.
char typed_as(utf8proc_int32_t code_point) {
  switch (code_point) {
    case 0x2013:
      return '-';
    case 0x2018:
    case 0x2019:
      return '\'';
    case 0x201C:
    case 0x201D:
      return '"';
    default:
      return '\0';
  }
}

struct FileSignature {
  size_t offset;
  std::string_view bytes;
  std::string_view problem;
};
constexpr std::array<FileSignature, 9> kFileSignatures{{
    {0, "\x1f\x8b", "is compressed with gzip; unpack it first"},
    {4, "1AY&SY", "is compressed with bzip2; unpack it first"},
    {0, "\xfd\x37zXZ", "is compressed with xz; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it first"},
    {0, "PK\x03\x04", "is a zip archive or an office document; unpack it, or save it as plain text"},
    {257, "ustar\0"sv, "is a tar archive; unpack it first"},
    {257, "ustar  \0"sv, "is a tar archive; unpack it first"},
    {0, "{\\rtf", "is rich text; save it as plain text"},
    {0, "%PDF-", "is a PDF document; save it as plain text"},
}};

}  // namespace

std::optional<std::string> restore_pasted_line(std::string_view line) {
  if (line.size() > kLongestPastedLine ||
      std::none_of(line.begin(), line.end(), [](unsigned char c) { return c == kEscape || c > 0x7f; })) {
    return std::nullopt;
  }
  const bool autocorrected = was_autocorrected(line);
  std::string text;
  while (!line.empty()) {
    if (line.starts_with(kEscape)) {
      const size_t length = escape_sequence_length(line);
      // Some terminals move the cursor forward in place of a run of spaces.
      if (line.substr(1).starts_with('[') && line[length - 1] == 'C') {
        text += ' ';
      }
      line.remove_prefix(length);
      continue;
    }
    utf8proc_int32_t code_point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(line.data()),
                                         static_cast<utf8proc_ssize_t>(line.size()), &code_point);
    const size_t used = length > 0 ? static_cast<size_t>(length) : 1;
    // A lone 0xA0 is the no-break space of Latin-1.
    if (length > 0 ? utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS : line.starts_with('\xa0')) {
      text += ' ';
    } else if (const char typed = autocorrected ? typed_as(code_point) : '\0'; typed != '\0') {
      text += typed;
    } else if (code_point != 0x200B && code_point != 0xFEFF) {
      text += line.substr(0, used);
    }
    line.remove_prefix(used);
  }
  return text;
}

void require_plain_text(std::string_view text, std::string_view file_name) {
  const auto refuse = [&](std::string_view problem) {
    throw Error(printable(fmt::format("{}: the file {}", file_name, problem)));
  };
  for (const auto& [offset, bytes, problem] : kFileSignatures) {
    if (text.size() > offset && text.substr(offset).starts_with(bytes)) {
      refuse(problem);
    }
  }
  if (text.substr(0, 4).find('\0') != std::string_view::npos) {
    refuse("is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text");
  }
}

}  // namespace ibscope
