#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/clock.h"

// Numbers and lists as people read them.
namespace ibscope {

// "48,000"
std::string format_count(uint64_t count);
// "1 port", "48,000 ports"
std::string count_of(uint64_t count, std::string_view noun);
// "12.5 GB/s"
std::string format_byte_rate(double bytes_per_second);
// "1.25M"
std::string format_magnitude(double number);
// "4.2e-9", "1e-14"
std::string format_ratio(double ratio);
// "55%", of a link's time or capacity. It stops at 100%, which only the timing of two readings can exceed.
std::string format_share(double share, int decimals = 0);
// "a, b, c and 4 more"
std::string first_few(const std::vector<std::string>& items);
// "a, b, c and d"
std::string all_of_them(const std::vector<std::string>& items);

enum class Rounding : uint8_t { kDown, kUp };
// "90 seconds", "3 minutes", "5 hours"
std::string format_span(Duration span, Rounding rounding = Rounding::kDown);

// Changes only ASCII letters.
std::string lower_case(std::string_view text);

}  // namespace ibscope
