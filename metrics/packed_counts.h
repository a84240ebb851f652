#pragma once

#include <endian.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

namespace ibscope::metrics {

// A column of counts, each in as few bytes as the greatest needs. Most error counters are 0 everywhere.
class PackedCounts {
 public:
  PackedCounts(size_t rows, uint64_t greatest);

  // Rows must be set in rising order. Rows that are never set are unknown.
  void set(size_t row, uint64_t count) {
    known_[row] = true;
    count = htole64(count);
    std::memcpy(&bytes_[row * width_], &count, sizeof count);
  }
  std::optional<uint64_t> at(size_t row) const;

 private:
  std::vector<bool> known_;
  size_t width_ = 0;
  std::vector<uint8_t> bytes_;
};

}  // namespace ibscope::metrics
