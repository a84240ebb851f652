#include "support/text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace ibscope {
namespace {

using namespace std::chrono_literals;

struct DurationUnit {
  std::string_view suffix;
  Duration length;
};
constexpr std::array<DurationUnit, 5> kDurationUnits{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
// The limit is far beyond any real use, and low enough that sums and multiples cannot overflow.
constexpr Duration kLongestDuration = 24h * 3650;

bool changes_layout(utf8proc_int32_t code_point) {
  const bool line_or_direction =
      (code_point >= 0x2028 && code_point <= 0x202E) || (code_point >= 0x2066 && code_point <= 0x2069);
  return line_or_direction || utf8proc_category(code_point) == UTF8PROC_CATEGORY_CC;
}

}  // namespace

std::string printable(std::string_view bytes) {
  if (std::all_of(bytes.begin(), bytes.end(), [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(bytes);
  }
  std::string text;
  while (!bytes.empty()) {
    utf8proc_int32_t code_point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                                         static_cast<utf8proc_ssize_t>(bytes.size()), &code_point);
    const size_t used = length > 0 ? static_cast<size_t>(length) : 1;
    if (length <= 0) {
      text += "\uFFFD";
    } else if (changes_layout(code_point)) {
      text += ' ';
    } else {
      text += bytes.substr(0, used);
    }
    bytes.remove_prefix(used);
  }
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string_view take_line(std::string_view& text) {
  const auto* end = std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(take_line(text));
  }
  return lines;
}

std::optional<uint64_t> parse_unsigned(std::string_view text, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

bool has_hex_prefix(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

std::optional<uint64_t> parse_decimal_or_hex(std::string_view text) {
  return has_hex_prefix(text) ? parse_unsigned(text.substr(2), 16) : parse_unsigned(text);
}

std::optional<Duration> parse_duration(std::string_view text) {
  if (text.empty()) {
    return std::nullopt;
  }
  double nanoseconds = 0;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    text.remove_prefix(digits.size());
    const std::string_view suffix = text.substr(0, text.find_first_of("0123456789."));
    text.remove_prefix(suffix.size());

    double count = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    const auto* unit = std::find_if(kDurationUnits.begin(), kDurationUnits.end(),
                                    [&](const DurationUnit& known) { return known.suffix == suffix; });
    if (error != std::errc() || end != digits.data() + digits.size() || unit == kDurationUnits.end()) {
      return std::nullopt;
    }
    nanoseconds += count * static_cast<double>(unit->length.count());
  }
  if (nanoseconds > static_cast<double>(kLongestDuration.count())) {
    return std::nullopt;
  }
  return Duration(std::llround(nanoseconds));
}

std::string format_duration(Duration duration) {
  for (const DurationUnit& unit : kDurationUnits) {
    if (duration >= unit.length && duration % unit.length == Duration::zero()) {
      return fmt::format("{}{}", duration / unit.length, unit.suffix);
    }
  }
  return fmt::format("{:.3g}s", to_seconds(duration));
}

}  // namespace ibscope
