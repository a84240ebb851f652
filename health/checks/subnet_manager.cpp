#include "health/checks/subnet_manager.h"

#include <fmt/format.h>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/model/display_names.h"
#include "fabric/sm/sm_report.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

std::string manager_words(const FabricState& state, const SubnetManager& manager) {
  const auto fabric = state.results.find<AnalysedTopology>();
  const auto node = fabric ? fabric->topology->find_node(manager.id.guid) : std::nullopt;
  return node ? node_words(fabric->topology->nodes()[*node]) : format_guid(manager.id.guid);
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
    if (manager.info && manager.info->state == SmState::kMaster) {
      masters.push_back(manager_words(state, manager));
    } else if (manager.up == false) {
      findings.push_back(
          {.kind = "manager_down",
           .summary = fmt::format("The subnet manager on {} has stopped, or cannot be reached.",
                                  manager_words(state, manager)),
           .advice = "Check its link, and restart it unless it was retired.",
           .guid = format_guid(manager.id.guid),
           .name = manager_words(state, manager),
           .port = manager.id.number});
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
