#pragma once

#include <vector>

#include "fabric/counters/endpoint_table.h"
#include "fabric/mad/engine.h"

namespace ibscope {

// The PerfMgt queries of one sweep. They leave raw values in the sweep's samples.
class SweepReads {
 public:
  SweepReads(EndpointTable& endpoints, Engine& engine, Sweep& sweep);

  void read_counters(const Deadline& deadline);
  // Reads these endpoints' ports; each reply replaces what was read before.
  void read_ports(const std::vector<SweptEndpoint*>& endpoints, const Deadline& deadline);
  // Asks these switches for their tick at each link rate for which it is not known.
  void read_ticks(const std::vector<SweptEndpoint*>& endpoints, const Deadline& deadline);

  bool answered(const SweptEndpoint& endpoint) const { return answers_[index_of(endpoint)].answered; }
  // False if the deadline came before the endpoint had answered or timed out.
  bool was_tried(const SweptEndpoint& endpoint) const {
    return answered(endpoint) || answers_[index_of(endpoint)].timed_out;
  }

 private:
  struct Answers {
    bool answered = false;
    bool timed_out = false;
    bool answered_extended = false;
    bool failed_extended = false;
    bool refused_extended = false;
  };

  size_t index_of(const SweptEndpoint& endpoint) const { return &endpoint - endpoints_.all().data(); }
  void note(size_t endpoint, const Reply& reply);
  void read_capabilities(const std::vector<SweptEndpoint*>& endpoints, const Deadline& deadline);
  void add_requests(const SweptEndpoint& endpoint, const CounterSources& wanted, Batch& batch);
  bool gives_up_on_extended(SweptEndpoint& endpoint);
  void run(Batch& batch, const Deadline& deadline);

  EndpointTable& endpoints_;
  Engine& engine_;
  Sweep& sweep_;
  std::vector<Answers> answers_;
};

}  // namespace ibscope
