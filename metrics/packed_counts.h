#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace ibscope::metrics {

// A column of counts, each in as few bytes as the greatest needs. Most error counters are 0 everywhere.
class PackedCounts {
 public:
  // Both are as long as the column. A count that is not known must be 0.
  PackedCounts(std::span<const uint64_t> counts, std::vector<bool> known);

  std::optional<uint64_t> at(size_t row) const;

 private:
  std::vector<bool> known_;
  size_t width_ = 0;
  std::vector<uint8_t> bytes_;
};

}  // namespace ibscope::metrics
