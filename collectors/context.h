#pragma once

#include <functional>
#include <memory>
#include <string>

#include "collectors/compat/modes.h"
#include "collectors/jobs/job.h"
#include "fabric/access.h"
#include "fabric/analysis/health.h"
#include "fabric/congestion/diagnosis.h"
#include "fabric/counters/rising_errors.h"
#include "fabric/counters/sweep.h"
#include "fabric/counters/wait_seconds.h"
#include "fabric/qos/fabric_qos.h"
#include "fabric/state/state_file.h"
#include "metrics/labels.h"
#include "support/latest.h"

namespace ibscope {

struct SmReport;
namespace compat {
class Treydock;
}
namespace sysfs {
struct LocalSweep;
}

// A topology with its health and its labels, which are worked out once for all collectors.
struct LabelledTopology {
  std::shared_ptr<const Topology> topology;
  std::shared_ptr<const metrics::LabelRows> port_labels;  // guid, port and name, for each port.
  std::shared_ptr<const metrics::LabelRows> node_labels;  // guid and name, for each node.
  TopologyHealth health;
  std::shared_ptr<const compat::Treydock> treydock = {};  // Null unless that mode is on.

  explicit LabelledTopology(std::shared_ptr<const Topology> source,
                            const HostRule& host_rule = HostRule(std::string(HostRule::kDefaultPattern)),
                            std::shared_ptr<const ExpectedCabling> expected = nullptr);
};

struct LabelledSweep {
  std::shared_ptr<const LabelledTopology> fabric;
  std::shared_ptr<const Sweep> sweep;
  std::shared_ptr<const Sweep> previous = {};  // Null at first, and after a sweep that failed.
  RisingErrors errors = {};
};

struct LabelledQos {
  std::shared_ptr<const LabelledTopology> fabric;
  std::shared_ptr<const FabricQos> qos;
};

// The last two sweeps, diagnosed. All indices refer to `fabric`.
struct LabelledCongestion {
  std::shared_ptr<const LabelledTopology> fabric;
  FabricRates rates;
  std::vector<Root> roots;  // Steadied, and not capped.
  CongestionThresholds thresholds;
  TimePoint time;  // When the later sweep started.
};

// Settings that more than one collector needs.
struct SharedSettings {
  std::string topology_file = {};
  TickOverrides ticks = {};
  CompatModes compat = {};
};

// What collectors have in common, and how they hand results to each other.
struct Context {
  SharedSettings settings;
  Clock& clock;
  FabricAccess& fabric;
  StateFile& state;
  // Asks for a collector's next run to come early. Its limits still hold.
  std::function<void(const std::string& collector)> request_run = [](const std::string&) {};

  Latest<LabelledTopology> topology = {};
  Latest<LabelledSweep> sweep = {};
  Latest<LabelledQos> qos = {};
  // Null until two sweeps in a row have succeeded.
  Latest<LabelledCongestion> congestion = {};
  Latest<SmReport> subnet_managers = {};
  Latest<sysfs::LocalSweep> local = {};
  // Null while the jobs collector is off, and while it cannot get the list.
  Latest<JobTable> jobs = {};
};

}  // namespace ibscope
