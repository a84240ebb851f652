#pragma once

#include "fabric/analysis/analysed_topology.h"
#include "fabric/counters/link_history.h"
#include "fabric/model/cable_replacement.h"

namespace ibscope {

class JobTable;

// Keeps a LinkHistory from the sweeps of a fabric, and marks the drops that a restart may explain.
class LinkRecorder {
 public:
  // `fabric` is that of the sweep. `jobs` may be null.
  void add(const AnalysedTopology& fabric, std::shared_ptr<const Sweep> sweep, const JobTable* jobs);

  // Starts the history of these links afresh, once for each replacement.
  void note_new_cables(const CableReplacements& replacements);

  LinkHistory share_history() { return history_.share(); }

 private:
  LinkHistory::Readings readings_of(const Sweep& sweep, size_t port) const;
  void hold_last_readings(const Sweep& sweep);
  void note_link(const AnalysedTopology& fabric, const Sweep& sweep, size_t port, const JobTable* jobs);

  std::shared_ptr<const Sweep> previous_;
  // The last reading of each port that `previous_` lacks. An adapter cannot be read while its link is down.
  std::map<PortId, PortSample> held_;
  LinkHistory history_;
  TimePoint cables_noted_until_ = TimePoint::min();
};

}  // namespace ibscope
