#include "metrics/packed_counts.h"

#include <endian.h>

#include <bit>
#include <cstring>
#include <functional>
#include <numeric>

namespace ibscope::metrics {

// Each count is written and read as eight bytes, of which the high ones overlap the counts that follow.
PackedCounts::PackedCounts(std::span<const uint64_t> counts, std::vector<bool> known)
    : known_(std::move(known)),
      width_((std::bit_width(std::accumulate(counts.begin(), counts.end(), uint64_t{0}, std::bit_or())) + 7) /
             8),
      bytes_(counts.size() * width_ + sizeof(uint64_t)) {
  for (size_t row = 0; row < counts.size() && width_ > 0; ++row) {
    const uint64_t count = htole64(counts[row]);
    std::memcpy(&bytes_[row * width_], &count, sizeof count);
  }
}

std::optional<uint64_t> PackedCounts::at(size_t row) const {
  if (!known_[row]) {
    return std::nullopt;
  }
  uint64_t count = 0;
  std::memcpy(&count, &bytes_[row * width_], sizeof count);
  return width_ == sizeof count ? le64toh(count) : le64toh(count) & ((uint64_t{1} << 8 * width_) - 1);
}

}  // namespace ibscope::metrics
