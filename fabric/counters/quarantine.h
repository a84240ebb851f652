#pragma once

#include <optional>
#include <vector>

#include "fabric/access.h"
#include "fabric/counters/endpoint_table.h"

namespace ibscope {

// Keeps agents that could not be read out of the sweeps, and probes them in between, ever more seldom.
class Quarantine {
 public:
  static constexpr unsigned kSweepsUntilUnreachable = 3;
  static constexpr std::chrono::minutes kLongestProbeGap{2};

  Quarantine(EndpointTable& endpoints, Clock& clock, const MadSettings& settings)
      : endpoints_(endpoints), clock_(clock), settings_(settings) {}

  void add(Agent& agent);

  // While nothing answers, the fault is at our end. No node is blamed, our neighbour is probed every time,
  // and the first answer brings everyone back.
  void set_outage(bool outage, const LocalPort& own_port);

  // Does nothing while the last round is still out.
  void start_probes(Engines engines);
  // Takes in the round if it ends in time. True if none is out.
  bool finish_probes(const Deadline& deadline);
  // Whether more were due than the last round could take.
  bool has_backlog() const { return backlog_; }

  // For each node.
  std::vector<std::optional<bool>> reachability() const;

 private:
  // Probes can outlast a topology, so they refer to agents by id, and touch none until they are taken in.
  struct Round {
    struct Probe {
      PortId agent;
      bool answered = false;
    };
    Round();

    std::vector<Probe> probes;
    Batch batch;
    std::optional<Engine::BatchHandle> job;
  };

  bool finish(std::optional<Round>& round, const Deadline& deadline,
              void (Quarantine::*take_in)(Agent&, bool));
  void take_in_perf(Agent& agent, bool answered);
  void take_in_smp(Agent& agent, bool answered);
  std::optional<bool> is_reachable(const Agent& agent) const;

  EndpointTable& endpoints_;
  Clock& clock_;
  const MadSettings& settings_;
  bool outage_ = false;
  bool backlog_ = false;
  Guid own_guid_ = 0;
  Guid neighbour_ = 0;
  std::optional<Round> perf_round_;
  std::optional<Round> smp_round_;
};

}  // namespace ibscope
