#pragma once

#include <map>

#include "fabric/counters/sweep.h"

namespace ibscope {

// Remembers the few error counters that are or have been above 0. One that is cleared stays on the list, so
// that its fall is seen.
class NonzeroErrors {
 public:
  struct OfPort {
    std::map<Counter, uint64_t> last_counts;
    // The sum of the counts. It also keeps what a clear took, unless its fall can pass for a start from 0.
    uint64_t total = 0;
  };

  explicit NonzeroErrors(CounterSet dropped);

  void add(const Sweep& sweep);

  // Only ports of the last sweep's topology.
  const std::map<PortId, OfPort>& ports() const { return ports_; }
  // The error counters that are not dropped.
  const std::vector<Counter>& counters() const { return counters_; }

 private:
  void note(const CounterValues& totals, OfPort& port) const;
  std::vector<Counter> counters_;
  std::map<PortId, OfPort> ports_;
};

}  // namespace ibscope
