#pragma once

#include <optional>
#include <vector>

#include "fabric/bursts/burst_report.h"
#include "fabric/counters/analysed_sweep.h"

namespace ibscope {

// One port during a watch: what to ask for in each round, and the answers so far.
class WatchedPort {
 public:
  // Goes by what the sweep learnt of the port. Returns nothing if the sweep did not read it, did not believe
  // it, or found its traffic counter stuck.
  static std::optional<WatchedPort> plan(PortId id, const AnalysedSweep& swept);

  // The requests of one round. The first is for the traffic.
  const std::vector<Request>& requests() const { return requests_; }
  // Takes a good reply to one of the requests.
  void accept(const Request& request, const Reply& reply, size_t round);

  PortTrace trace(TimePoint watch_start) const;

 private:
  struct Count {
    uint64_t value = 0;
    TimePoint time;  // Halfway between the request and the reply.
    Duration round_trip;
  };

  struct Round {
    std::optional<Count> data;
    std::optional<Count> wait;
  };

  void note(Counter counter, const Request& request, const Reply& reply, std::optional<Count>& count) const;
  Duration usual_lag_of_waits() const;

  PortId id_;
  CounterSources sources_;  // Of the counters that are read.
  double bytes_per_second_ = 0;
  double seconds_per_tick_ = 0;  // 0 if unknown.
  std::vector<Request> requests_;
  std::vector<Round> rounds_;
  Duration quickest_round_trip_ = Duration::max();
};

}  // namespace ibscope
