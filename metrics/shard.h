#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace ibscope::metrics {

// One of several parts into which the series are split by their subjects.
struct Shard {
  static constexpr uint32_t kMostShards = 256;

  uint32_t count = 1;
  uint32_t index = 0;

  // Series without a subject are in shard 0. The split must never change: series would move between servers.
  bool holds(uint64_t subject) const {
    // The finaliser of SplitMix64, which takes 0 to 0. Subjects are often evenly spaced.
    subject = (subject ^ subject >> 30) * 0xBF58476D1CE4E5B9;
    subject = (subject ^ subject >> 27) * 0x94D049BB133111EB;
    return count == 1 || (subject ^ subject >> 31) % count == index;
  }

  std::strong_ordering operator<=>(const Shard&) const = default;
};

// Parses "i/n", with i from 0. Throws Error.
Shard parse_shard(std::string_view text);

}  // namespace ibscope::metrics
