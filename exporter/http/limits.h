#pragma once

#include <array>

#include "support/clock.h"

namespace ibscope::http {

struct Limits {
  unsigned connections = 128;
  unsigned requests = 16;  // Answered at a time, besides as many slow readers. Fewer than `connections`.
  Duration request_time = std::chrono::seconds(10);
  Duration response_time = std::chrono::seconds(20);

  // These two limits apply only while other clients need the thread or the turn.
  Duration idle_time = std::chrono::milliseconds(500);
  Duration stall_time = std::chrono::seconds(2);

  // A client is a slow reader once its answer has waited for it this long in all.
  Duration slow_time = std::chrono::milliseconds(100);
  // An answer that has had nothing to send for this long makes the server unhealthy.
  Duration stuck_time = std::chrono::seconds(30);
};

// How far a scraper's own timeout can extend the response time.
constexpr std::chrono::minutes kLongestScrapeTimeout{1};

// Why a client did not get its answer.
enum class Drop { kRequestTimeout, kResponseTimeout, kIdle, kStalled, kBusy };
inline constexpr std::array kDropNames{"request_timeout", "response_timeout", "idle", "stalled", "busy"};

}  // namespace ibscope::http
