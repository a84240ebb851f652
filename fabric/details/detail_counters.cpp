#include "fabric/details/detail_counters.h"

#include <algorithm>

namespace ibscope {

void DetailCounters::observe(const DetailSlotSet& slots, Bytes data) {
  for (size_t slot = 0; slot < kDetailSlotCount; ++slot) {
    if (slots[slot]) {
      const uint64_t reading = detail_slots()[slot].decode(data);
      if (reading != 0 || in_use_[slot]) {
        stored(slot).observe(reading);
      }
    }
  }
  current_ |= slots;
}

DetailSlotSet DetailCounters::stuck() const {
  DetailSlotSet slots;
  for (size_t slot = 0; slot < kDetailSlotCount; ++slot) {
    slots[slot] = current_[slot] && at(slot).last == detail_slots()[slot].maximum();
  }
  return slots;
}

NarrowCounter DetailCounters::at(size_t slot) const {
  return in_use_[slot] ? counters_[place_of(slot)] : NarrowCounter{};
}

bool DetailCounters::operator==(const DetailCounters& other) const {
  const auto same = [](NarrowCounter left, NarrowCounter right) {
    return left.carried_over == right.carried_over && left.last == right.last;
  };
  return current_ == other.current_ && in_use_ == other.in_use_ &&
         std::equal(counters_.begin(), counters_.end(), other.counters_.begin(), same);
}

NarrowCounter& DetailCounters::stored(size_t slot) {
  const size_t place = place_of(slot);
  if (!in_use_[slot]) {
    in_use_.set(slot);
    counters_.emplace(counters_.begin() + static_cast<ptrdiff_t>(place));
  }
  return counters_[place];
}

}  // namespace ibscope
