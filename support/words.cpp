#include "support/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ibscope {
namespace {

// Three digits and a prefix, with `gap` between them.
std::string with_prefix(double number, std::string_view gap) {
  constexpr std::array<std::string_view, 7> kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  size_t prefix = 0;
  for (; number >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) {
    number /= 1000;
  }
  const int decimals = prefix == 0 ? 0 : static_cast<int>(number < 99.95) + static_cast<int>(number < 9.995);
  return fmt::format("{:.{}f}{}{}", number, decimals, gap, kPrefixes.at(prefix));
}

}  // namespace

std::string format_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

std::string count_of(uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

std::string format_byte_rate(double bytes_per_second) {
  return with_prefix(bytes_per_second, " ") + "B/s";
}

std::string format_magnitude(double number) {
  return with_prefix(number, "");
}

std::string all_of_them(const std::vector<std::string>& items) {
  std::string text;
  for (size_t index = 0; index < items.size(); ++index) {
    if (index > 0) {
      text += index + 1 == items.size() ? " and " : ", ";
    }
    text += items[index];
  }
  return text;
}

std::string format_span(Duration span, Rounding rounding) {
  using namespace std::chrono_literals;
  const auto in_units = [&](Duration unit, std::string_view noun) {
    const Duration rounded =
        std::max(span, Duration::zero()) + (rounding == Rounding::kUp ? unit - Duration(1) : 0s);
    return count_of(static_cast<uint64_t>(rounded / unit), noun);
  };
  if (span <= 2min) {
    return in_units(1s, "second");
  }
  return span <= 2h ? in_units(1min, "minute") : in_units(1h, "hour");
}

std::string format_share(double share, int decimals) {
  return fmt::format("{:.{}f}%", 100 * std::min(share, 1.0), decimals);
}

std::string format_ratio(double ratio) {
  std::string text = fmt::format("{:.1e}", ratio);
  const size_t exponent = text.find('e');
  if (exponent == std::string::npos) {
    return text;
  }
  return fmt::format("{}e{}", text.substr(0, text[exponent - 1] == '0' ? exponent - 2 : exponent),
                     std::stoi(text.substr(exponent + 1)));
}

std::string first_few(const std::vector<std::string>& items) {
  constexpr size_t kFew = 3;
  if (items.size() <= kFew) {
    return all_of_them(items);
  }
  return fmt::format("{}, {}, {} and {} more", items[0], items[1], items[2], items.size() - kFew);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lower;
}

}  // namespace ibscope
