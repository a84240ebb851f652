#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/clock.h"

namespace ibscope {

// Makes foreign bytes safe to show anywhere: invalid UTF-8 becomes U+FFFD, and control characters and
// direction overrides become spaces.
std::string printable(std::string_view bytes);

std::string_view trim(std::string_view text);

// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

// The lines of a text, without their LF, CRLF or CR.
std::vector<std::string_view> split_lines(std::string_view text);

// The whole text as digits in that base, with no sign, prefix or spaces.
std::optional<uint64_t> parse_unsigned(std::string_view text, int base = 10);

bool has_hex_prefix(std::string_view text);

// Decimal, or hexadecimal after "0x".
std::optional<uint64_t> parse_decimal_or_hex(std::string_view text);

// "500ms", "10s", "1.5h", "1m30s"; the units are ms, s, m, h and d.
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

}  // namespace ibscope
