#include "support/flag.h"

#include <fmt/core.h>

#include <charconv>

#include "support/error.h"
#include "support/text.h"

namespace ibscope {

Flag switch_flag(std::string name, bool& value, std::string help) {
  return {std::move(name), "", std::move(help), "",
          [&value](std::string_view text) { value = text == "true"; }};
}

Flag text_flag(std::string name, std::string value_name, std::string& value, std::string help) {
  return {std::move(name), std::move(value_name), std::move(help), value,
          [&value](std::string_view text) { value = text; }};
}

Flag duration_flag(std::string name, Duration& value, std::string help) {
  const auto set = [&value](std::string_view text) {
    const std::optional<Duration> duration = parse_duration(text);
    if (!duration || *duration < std::chrono::milliseconds(1)) {
      throw Error("expected a duration above zero, such as 500ms, 10s or 5m");
    }
    value = *duration;
  };
  return {std::move(name), "DURATION", std::move(help), value.count() == 0 ? "" : format_duration(value),
          set};
}

Flag number_flag(std::string name, unsigned& value, unsigned minimum, unsigned maximum, std::string help) {
  return {std::move(name), "N", std::move(help), std::to_string(value),
          [&value, minimum, maximum](std::string_view text) {
            value = parse_flag_number(text, minimum, maximum);
          }};
}

Flag real_flag(std::string name, double& value, double maximum, std::string help) {
  const auto set = [&value, maximum](std::string_view text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || !(number > 0 && number <= maximum)) {
      throw Error(fmt::format("expected a number above 0 and up to {}", maximum));
    }
    value = number;
  };
  return {std::move(name), "NUMBER", std::move(help), value == 0 ? "" : fmt::format("{}", value), set};
}

unsigned parse_flag_number(std::string_view text, unsigned minimum, unsigned maximum) {
  const std::optional<uint64_t> number = parse_decimal_or_hex(text);
  if (!number || *number < minimum || *number > maximum) {
    throw Error(fmt::format("expected a whole number from {} to {}", minimum, maximum));
  }
  return static_cast<unsigned>(*number);
}

}  // namespace ibscope
