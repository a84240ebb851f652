#pragma once

#include <vector>

#include "fabric/access.h"
#include "fabric/counters/endpoint_table.h"

namespace ibscope {

// Between sweeps, reads the ports whose narrow counters fill fast, and clears each counter that is past half.
// A clear is a Get, a Set and a Get: the first adds the value to the total, and the last shows whether the
// Set worked.
class Clearer {
 public:
  Clearer(EndpointTable& endpoints, Clock& clock, const MadSettings& settings, unsigned mads_per_second,
          ClearCounts& clears);

  // Call this after a sweep. It replaces the plan with the ports that need a visit before `horizon`.
  void plan(const Sweep& sweep, TimePoint horizon);
  void cancel() { visits_.clear(); }
  bool is_planned(size_t port) const;

  // When visit_due() next has something to do.
  TimePoint next_due() const;
  void visit_due(Engines engines, const std::stop_token& stop);

 private:
  struct Visit {
    size_t port;
    SweptEndpoint* endpoint;
    TimePoint due;
    bool errors_rose = false;  // At the last visit.
  };
  class Round;

  EndpointTable& endpoints_;
  Clock& clock_;
  const MadSettings& settings_;
  const Duration mad_cost_;
  ClearCounts& clears_;
  std::vector<Visit> visits_;  // By port.
  TimePoint budget_spent_until_;
};

}  // namespace ibscope
