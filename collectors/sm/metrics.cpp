#include "collectors/sm/metrics.h"

namespace ibscope::collectors {
namespace {

constexpr metrics::Metric kSmMasters{"infiniband_sm_masters", metrics::Type::kGauge,
                                     "Subnet managers that answer as the master. A healthy fabric has one."};
constexpr metrics::Metric kSmMasterChanges{"infiniband_sm_master_changes_total", metrics::Type::kCounter,
                                           "Times that another subnet manager has taken over as the master."};
constexpr metrics::Metric kSmUp{"infiniband_sm_up", metrics::Type::kGauge,
                                "1 if the subnet manager answers SMInfo, 0 if it has stopped or left."};
constexpr metrics::Metric kSmIdentity{"infiniband_sm_info", metrics::Type::kGauge,
                                      "The subnet manager's port GUID and LID, as sminfo shows them."};
constexpr metrics::Metric kSmInState{
    "infiniband_sm_state", metrics::Type::kGauge,
    "1 for the state that the subnet manager is in, 0 for the others (SMState)."};
constexpr metrics::Metric kSmPriority{
    "infiniband_sm_priority", metrics::Type::kGauge,
    "The subnet manager's priority, from 0 to 15; the highest becomes the master."};
constexpr metrics::Metric kSmActivity{"infiniband_sm_activity_total", metrics::Type::kCounter,
                                      "The subnet manager's count of its own work (ActCount)."};

void add_subnet_manager(const SubnetManager& manager, const Topology& topology, metrics::Snapshot& snapshot) {
  const std::optional<size_t> node = topology.find_node(manager.id.guid);
  if (!node || !manager.up) {
    return;
  }
  const metrics::Labels labels = metrics::Labels{
      {"guid", format_guid(manager.id.guid)},
      {"port", std::to_string(manager.id.number)},
      {"name",
       topology.nodes()[*node].name}}.about(manager.id.guid);
  snapshot.add(kSmUp, labels, *manager.up ? 1 : 0);
  if (!manager.info) {
    return;
  }
  const SmInfo& info = *manager.info;
  snapshot.add(
      kSmIdentity,
      labels.with({{"port_guid", format_guid(info.port_guid)}, {"lid", std::to_string(manager.lid)}}), 1);
  for (size_t state = 0; info.state && state < kSmStateNames.size(); ++state) {
    snapshot.add(kSmInState, labels.with({{"state", kSmStateNames.at(state)}}),
                 info.state == static_cast<SmState>(state) ? 1 : 0);
  }
  snapshot.add(kSmPriority, labels, info.priority);
  snapshot.add(kSmActivity, labels, info.activity);
}

}  // namespace

metrics::Snapshot sm_metrics(const SmReport& report, const Topology& topology) {
  metrics::Snapshot snapshot;
  if (report.masters) {
    snapshot.add(kSmMasters, {}, *report.masters);
  }
  snapshot.add(kSmMasterChanges, {}, report.master_changes);
  for (const SubnetManager& manager : report.managers) {
    add_subnet_manager(manager, topology, snapshot);
  }
  return snapshot;
}

}  // namespace ibscope::collectors
