#include "metrics/packed_counts.h"

#include <bit>

namespace ibscope::metrics {

// Each count is written and read as eight bytes, of which the high ones overlap the counts that follow.
PackedCounts::PackedCounts(size_t rows, uint64_t greatest)
    : known_(rows), width_((std::bit_width(greatest) + 7) / 8), bytes_(rows * width_ + sizeof(uint64_t)) {}

std::optional<uint64_t> PackedCounts::at(size_t row) const {
  if (!known_[row]) {
    return std::nullopt;
  }
  uint64_t count = 0;
  std::memcpy(&count, &bytes_[row * width_], sizeof count);
  return width_ == sizeof count ? le64toh(count) : le64toh(count) & ((uint64_t{1} << 8 * width_) - 1);
}

}  // namespace ibscope::metrics
