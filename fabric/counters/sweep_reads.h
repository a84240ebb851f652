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
  // Each reply replaces what was read before.
  void read_ports(const std::vector<Agent*>& agents, const Deadline& deadline);
  // For each link rate of these switches that lacks one.
  void read_ticks(const std::vector<Agent*>& agents, const Deadline& deadline);

  bool answered(const Agent& agent) const { return contact_[index_of(agent)].answered; }
  // False if the deadline came before its turn.
  bool was_tried(const Agent& agent) const { return answered(agent) || contact_[index_of(agent)].timed_out; }

 private:
  struct Contact {
    bool answered = false;
    bool timed_out = false;
    bool answered_extended = false;
    bool failed_extended = false;
    bool refused_extended = false;
  };

  size_t index_of(const Agent& agent) const { return &agent - endpoints_.agents().data(); }
  void note(size_t agent, const Reply& reply);
  void read_capabilities(const std::vector<Agent*>& agents, const Deadline& deadline);
  void add_requests(const Agent& agent, const CounterSources& wanted, Batch& batch);
  bool gives_up_on_extended(Agent& agent);
  void run(Batch& batch, const Deadline& deadline);

  EndpointTable& endpoints_;
  Engine& engine_;
  Sweep& sweep_;
  std::vector<Contact> contact_;
};

}  // namespace ibscope
