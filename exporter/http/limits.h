#pragma once

#include <array>

#include "support/clock.h"

namespace ibscope::http {

struct Limits {
  unsigned connections = 128;
  unsigned requests = 16;  // The most that are answered at a time. Fewer than `connections`.
  Duration request_time = std::chrono::seconds(10);
  Duration response_time = std::chrono::seconds(20);

  // These two limits apply only while other clients need the thread or the turn.
  Duration idle_time = std::chrono::milliseconds(500);
  Duration stall_time = std::chrono::seconds(2);
};

// How far a scraper's own timeout can extend the response time.
constexpr std::chrono::minutes kLongestScrapeTimeout{1};

// Why a client did not get its answer.
enum class Drop { kRequestTimeout, kResponseTimeout, kIdle, kStalled, kBusy };
inline constexpr std::array kDropNames{"request_timeout", "response_timeout", "idle", "stalled", "busy"};

}  // namespace ibscope::http
