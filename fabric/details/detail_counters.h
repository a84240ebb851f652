#pragma once

#include <vector>

#include "fabric/counters/narrow_counter.h"
#include "fabric/details/detail_table.h"

namespace ibscope {

// One port's optional counters, accumulated. Most stay at 0 for ever, and those take no room.
class DetailCounters {
 public:
  // Reads these counters from a reply's data, and marks them current.
  void observe(const DetailSlotSet& slots, Bytes data);
  // Marks these counters as not current. Their totals continue when they are next observed.
  void withhold(const DetailSlotSet& slots) { current_ &= ~slots; }
  void restore(size_t slot, NarrowCounter counter) { stored(slot) = counter; }

  const DetailSlotSet& current() const { return current_; }
  // Returns the current counters that are at their maximum.
  DetailSlotSet stuck() const;
  NarrowCounter at(size_t slot) const;

  bool operator==(const DetailCounters& other) const;

 private:
  size_t place_of(size_t slot) const { return (in_use_ << (kDetailSlotCount - slot)).count(); }
  NarrowCounter& stored(size_t slot);

  DetailSlotSet current_;
  DetailSlotSet in_use_;
  std::vector<NarrowCounter> counters_;  // One for each slot in use.
};

}  // namespace ibscope
