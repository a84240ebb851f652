#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace ibscope::packets {

// SplitMix64. The standard distributions differ from one library to the next, and a seed must not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) { state_ = next(); }

  double real(double low, double high) {
    return low + (high - low) * static_cast<double>(next() >> 11U) * 0x1p-53;
  }
  // Both ends included.
  size_t whole(size_t low, size_t high) { return low + next() % (high - low + 1); }
  bool chance(double probability) { return real(0, 1) < probability; }
  size_t pick(const std::vector<size_t>& among) { return among.at(whole(0, among.size() - 1)); }

  std::vector<size_t> shuffled(std::vector<size_t> items) {
    for (size_t index = 1; index < items.size(); ++index) {
      std::swap(items[index], items[whole(0, index)]);
    }
    return items;
  }

 private:
  uint64_t next() {
    uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
    return value ^ (value >> 31U);
  }

  uint64_t state_;
};

}  // namespace ibscope::packets
