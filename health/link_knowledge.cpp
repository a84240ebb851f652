#include "health/link_knowledge.h"

#include <fmt/core.h>

#include <algorithm>

#include "fabric/counters/analysed_sweep.h"
#include "fabric/links/link_readings.h"

namespace ibscope::health {
namespace {

constexpr std::chrono::seconds kLeastAgeOfOldLinks{10};

}  // namespace

bool has_link_states(const Topology& topology) {
  return std::any_of(topology.ports().begin(), topology.ports().end(),
                     [](const Port& port) { return port.state != PortState::kUnknown; });
}

std::optional<Duration> age_of_links(const FabricState& state) {
  const CollectorStatus* walks = state.status_of("topology");
  const auto fabric = state.results.find<AnalysedTopology>();
  if (walks == nullptr || !walks->age || (fabric && !has_link_states(*fabric->topology))) {
    return std::nullopt;
  }
  const Duration since_walk = *walks->age + walks->last_success_took;
  const auto readings = state.results.find<LinkReadings>();
  return readings && readings->confirmed ? std::min(since_walk, state.now - *readings->confirmed)
                                         : since_walk;
}

std::string why_links_are_stale(const FabricState& state) {
  // Only sweeps show a switch that has stopped answering since the walk.
  if (state.status_of("perf") != nullptr && !state.results.find<AnalysedSweep>()) {
    return state.why_missing("perf");
  }
  if (const CollectorStatus* watch = state.status_of("links")) {
    return watch->failure.empty() && state.results.find<LinkReadings>() ? "" : state.why_missing("links");
  }
  // The limit follows the configured interval, and not how rare slow walks have become.
  const CollectorStatus* walks = state.status_of("topology");
  const Duration age = walks != nullptr ? walks->age.value_or(Duration()) : Duration();
  return walks != nullptr && age > std::max<Duration>(kLeastAgeOfOldLinks, 3 * walks->interval)
             ? fmt::format("the last walk was {:.0f} s ago, and the links collector is off", to_seconds(age))
             : "";
}

}  // namespace ibscope::health
