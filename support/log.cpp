#include "support/log.h"

#include <fmt/chrono.h>

#include <array>
#include <cstdio>
#include <mutex>

#include "support/text.h"

namespace ibscope::log {
namespace {

struct Logger {
  std::mutex mutex;
  Level level = Level::kInfo;
  RateLimit limit;
  std::function<void(Level, std::string_view)> sink;
};

Logger& logger() {
  // Never destroyed: a thread stuck in a driver may outlive main.
  static auto* const instance = new Logger;
  return *instance;
}

}  // namespace

std::optional<int> RateLimit::admit(std::string_view kind, TimePoint now) {
  Period& period = periods_.try_emplace(std::string(kind), Period{.start = now}).first->second;
  int dropped = 0;
  if (now - period.start >= kPeriod) {
    dropped = std::max(0, period.messages - kBurst);
    period = {.start = now};
  }
  return ++period.messages <= kBurst ? std::optional(dropped) : std::nullopt;
}

std::string format_line(Level level, std::string_view message) {
  constexpr std::array kLevelNames{"debug", "info", "warning", "error"};
  const std::time_t now = std::chrono::system_clock::to_time_t(system_clock().wall_time());
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ} {}: {}\n", fmt::gmtime(now),
                     kLevelNames.at(static_cast<size_t>(level)), message);
}

void set_level(Level level) {
  const std::lock_guard lock(logger().mutex);
  logger().level = level;
}

void redirect(std::function<void(Level, std::string_view)> sink) {
  const std::lock_guard lock(logger().mutex);
  logger().sink = std::move(sink);
  logger().limit = {};
}

void write(Level level, fmt::string_view pattern, fmt::format_args arguments) {
  Logger& state = logger();
  const std::lock_guard lock(state.mutex);
  if (level < state.level) {
    return;
  }
  const std::optional<int> dropped =
      state.level == Level::kDebug
          ? 0
          : state.limit.admit({pattern.data(), pattern.size()}, system_clock().now());
  if (!dropped) {
    return;
  }
  std::string message = printable(fmt::vformat(pattern, arguments));
  if (*dropped > 0) {
    message += fmt::format(" ({} more like this were not logged)", *dropped);
  }
  if (state.sink) {
    state.sink(level, message);
  } else {
    // A log that cannot be written must not stop the exporter.
    static_cast<void>(std::fputs(format_line(level, message).c_str(), stderr));
  }
}

}  // namespace ibscope::log
