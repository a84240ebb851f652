#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "support/clock.h"

// One line for each message, on standard error. Any text is safe to pass: it is made printable here.
namespace ibscope::log {

enum class Level { kDebug, kInfo, kWarn, kError };

void set_level(Level level);

// Returns the message as it is printed, with the time and the level.
std::string format_line(Level level, std::string_view message);

// Sends messages to `sink` instead of standard error, or back there when it is empty. For tests.
void redirect(std::function<void(Level, std::string_view)> sink);

// Messages are rate-limited for each `pattern`, unless the log level is set to debug.
void write(Level level, fmt::string_view pattern, fmt::format_args arguments);

template <typename... Args>
void debug(fmt::format_string<Args...> pattern, Args&&... arguments) {
  write(Level::kDebug, pattern, fmt::make_format_args(arguments...));
}

template <typename... Args>
void info(fmt::format_string<Args...> pattern, Args&&... arguments) {
  write(Level::kInfo, pattern, fmt::make_format_args(arguments...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> pattern, Args&&... arguments) {
  write(Level::kWarn, pattern, fmt::make_format_args(arguments...));
}

template <typename... Args>
void error(fmt::format_string<Args...> pattern, Args&&... arguments) {
  write(Level::kError, pattern, fmt::make_format_args(arguments...));
}

// Lets through kBurst messages of each kind in every kPeriod.
class RateLimit {
 public:
  static constexpr int kBurst = 10;
  static constexpr std::chrono::minutes kPeriod{10};

  // Returns nothing if this message is to be dropped; otherwise how many of its kind were dropped before it.
  std::optional<int> admit(std::string_view kind, TimePoint now);

 private:
  struct Period {
    TimePoint start;
    int messages = 0;
  };
  std::map<std::string, Period, std::less<>> periods_;
};

}  // namespace ibscope::log
