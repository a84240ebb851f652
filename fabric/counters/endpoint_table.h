#pragma once

#include <memory>
#include <vector>

#include "fabric/counters/port_accumulator.h"
#include "fabric/mad/perf_attributes.h"

namespace ibscope {

// The thing that answers PerfMgt queries: a whole switch, or one port of any other node.
struct Agent {
  struct Tick {
    LinkRate rate;
    std::optional<uint8_t> value = {};
    TimePoint ask_again = TimePoint::max();
  };

  // Why it is being left alone, and until when.
  struct Absence {
    unsigned sweeps_unanswered = 0;
    unsigned setbacks = 0;
    TimePoint next_probe = {};
    std::optional<bool> answers_smps = {};
    TimePoint next_smp = {};
  };

  // For a device that answers other queries and not PortCountersExtended.
  struct Extended {
    bool has_answered = false;
    unsigned sweeps_failed = 0;
    TimePoint next_trial = {};
  };

  PortId id;  // Port 0 for a switch.
  Lid lid = 0;
  size_t node = 0;
  std::vector<uint32_t> ports = {};  // Those to poll. Indexes are into the endpoints's topology.

  // Asked once and kept, so that no series ever changes its source.
  std::optional<PerfCapabilities> capabilities = {};
  std::vector<Tick> ticks = {};
  Extended extended = {};
  bool has_been_read = false;
  bool identity_unverified = false;  // Its LID may be another node's by now.
  TimePoint confirmed_at = {};
  bool shares_lid = false;
  bool quarantined = false;  // Left out of sweeps until it answers a probe.
  Absence absence = {};
};

// What is known of each agent and port, kept in step with the topology.
class EndpointTable {
 public:
  EndpointTable(SavedCounters saved, bool switches_only)
      : switches_only_(switches_only), saved_(std::move(saved)) {}

  void adopt(std::shared_ptr<const Topology> topology);

  const Topology& topology() const { return *topology_; }
  std::vector<Agent>& agents() { return agents_; }
  Agent* find(PortId agent);
  PortAccumulator& history(size_t port) { return histories_[port]; }

 private:
  std::vector<Agent> agents_in(const Topology& topology);
  void carry_histories_over(const Topology& topology);

  const bool switches_only_;
  SavedCounters saved_;  // Until the first topology.
  std::shared_ptr<const Topology> topology_ = std::make_shared<const Topology>();
  std::vector<Agent> agents_;  // Sorted by id.
  std::vector<PortAccumulator> histories_;
};

}  // namespace ibscope
