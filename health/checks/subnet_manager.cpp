#include "health/checks/subnet_manager.h"

#include <fmt/format.h>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/model/display_names.h"
#include "fabric/sm/sm_report.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

// Returns the manager's node, or one with just its GUID if the topology lacks it.
Node node_of_manager(const FabricState& state, const SubnetManager& manager) {
  const auto fabric = state.results.find<AnalysedTopology>();
  const auto node = fabric ? fabric->topology->find_node(manager.id.guid) : std::nullopt;
  return node ? fabric->topology->nodes()[*node] : Node{.guid = manager.id.guid};
}

Findings judge_subnet_managers(const SmReport& report, const FabricState& state) {
  Findings findings;
  if (report.masters == 0U) {
    findings.push_back({.severity = Severity::kCritical,
                        .kind = "no_master",
                        .summary = "No subnet manager is the master, so no link can come into service.",
                        .advice = "Start one."});
  }
  std::vector<std::string> masters;
  for (const SubnetManager& manager : report.managers) {
    const Node node = node_of_manager(state, manager);
    if (manager.info && manager.info->state == SmState::kMaster) {
      masters.push_back(node_words(node));
    } else if (manager.up == false) {
      findings.push_back(
          {.kind = "manager_down",
           .summary =
               fmt::format("The subnet manager on {} has stopped, or cannot be reached.", node_words(node)),
           .advice = "Check its link, and restart it unless it was retired.",
           .guid = format_guid(manager.id.guid),
           .name = node.name.empty() ? format_guid(node.guid) : node.name,
           .port = manager.id.number,
           .display_name = node.display_name});
    }
  }
  if (report.masters > 1U) {
    findings.push_back(
        {.severity = Severity::kCritical,
         .kind = "several_masters",
         .summary = fmt::format("Several subnet managers act as the master: {}.", first_few(masters)),
         .advice = "Stop all but one, and check that they have the same SM_Key."});
  }
  return findings;
}

}  // namespace

Check subnet_manager_check() {
  return {.name = "subnet_manager",
          .collector = "sm",
          .run = judging(judge_subnet_managers),
          .skip_stops_collector = true};
}

}  // namespace ibscope::health
