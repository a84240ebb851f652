#include "fabric/formats/node_name_map.h"

#include <algorithm>
#include <cctype>

#include "fabric/formats/line_reader.h"
#include "support/file.h"
#include "support/log.h"

namespace ibscope {
namespace {

constexpr size_t kLargestNameMap = size_t{64} << 20;
constexpr std::string_view kNameMapAdvice = R"(write each line as 0x0002c903007b78b0 "name")";

// Tells a mistyped entry, which is an error, from a prompt or a message above the entries.
bool resembles_guid(std::string_view word) {
  const size_t digits = std::count_if(word.begin(), word.end(), [](unsigned char c) { return isxdigit(c); });
  return has_hex_prefix(word) || (digits >= 12 && word.size() - digits <= 3);
}

bool is_bare_prompt(std::string_view line) {
  return line.find_last_of("$#%>") == line.size() - 1;
}

Guid read_mapped_guid(const LineReader& lines, std::string_view word) {
  // Decimal is allowed, but such digits are far more likely hexadecimal that lost its prefix.
  const bool ambiguous = !has_hex_prefix(word) && (word.starts_with('0') || word.size() == 16);
  const std::optional<Guid> guid = parse_decimal_or_hex(word);
  if (!guid || ambiguous) {
    lines.fail(fmt::format("{} is not 0x and up to 16 hex digits; {}", excerpt(word), kNameMapAdvice));
  }
  return *guid;
}

// Finds the quote that ends a name: the first one followed only by a comment or nothing, so that a name may
// hold quotes. Failing that, the first quote.
size_t closing_quote(std::string_view text) {
  for (size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"', quote + 1)) {
    const size_t next = text.find_first_not_of(" \t", quote + 1);
    if (next == std::string_view::npos || text[next] == '#') {
      return quote;
    }
  }
  return text.find('"');
}

std::string read_mapped_name(const LineReader& lines, std::string_view text) {
  size_t end = text.find('#');
  if (text.starts_with('"')) {
    text.remove_prefix(1);
    end = closing_quote(text);
    if (end == std::string_view::npos) {
      lines.fail("the name has no closing quote; add one, or check that the file is whole");
    }
  }
  std::string name(trim(printable(text.substr(0, end))));
  if (name.empty()) {
    lines.fail(fmt::format("the GUID has no name; {}", kNameMapAdvice));
  }
  return name;
}

}  // namespace

NodeNameMap parse_node_name_map(std::string_view text, std::string_view file_name) {
  NodeNameMap names;
  LineReader lines(text, file_name);
  size_t first_skipped = 0;
  while (lines.next()) {
    std::string_view rest = lines.line();
    const std::string_view word = take_word(rest);
    if (resembles_guid(word)) {
      const Guid guid = read_mapped_guid(lines, word);
      names.try_emplace(guid, read_mapped_name(lines, rest));
    } else if (!names.empty() && !is_bare_prompt(lines.line())) {
      lines.fail(fmt::format("{} is not a GUID; {}, or start it with #", excerpt(word), kNameMapAdvice));
    } else if (first_skipped == 0) {
      first_skipped = lines.number();
    }
  }
  if (names.empty() && first_skipped != 0) {
    lines.fail_at(first_skipped, fmt::format("no line starts with a GUID; {}", kNameMapAdvice));
  }
  return names;
}

NodeNameMap load_node_name_map(const std::string& path) {
  NodeNameMap names = parse_node_name_map(read_text_file(path, kLargestNameMap), path);
  if (names.empty()) {
    log::warn("{} holds no names", path);
  }
  return names;
}

}  // namespace ibscope
