#include "collectors/routes/metrics.h"

namespace ibscope::collectors {
namespace {

constexpr metrics::Metric kRoutesUnreachable{
    "infiniband_routes_unreachable_destinations", metrics::Type::kGauge,
    "Ports of adapters and routers to which the route from some host ends on the way."};
constexpr metrics::Metric kRoutesLooping{
    "infiniband_routes_looping_destinations", metrics::Type::kGauge,
    "Ports of adapters and routers to which the route from some host goes round in a loop."};
constexpr metrics::Metric kRoutesUneven{
    "infiniband_routes_uneven_switches", metrics::Type::kGauge,
    "Switches with an uplink that has at least twice its share of the destinations."};
constexpr metrics::Metric kRoutesUnread{"infiniband_routes_unread_switches", metrics::Type::kGauge,
                                        "Switches at which some route could not be followed."};
constexpr metrics::Metric kRoutesAdaptive{"infiniband_routes_adaptive_switches", metrics::Type::kGauge,
                                          "Switches with adaptive routing or hash-based forwarding on."};
constexpr metrics::Metric kRoutesFileMismatch{"infiniband_routes_file_mismatch", metrics::Type::kGauge,
                                              "1 if the dump has other switches or LIDs than the fabric."};
constexpr metrics::Metric kRoutesFileModified{"infiniband_routes_file_modified_timestamp_seconds",
                                              metrics::Type::kGauge,
                                              "When the dump was last written, in Unix time."};

size_t count_destinations(const std::vector<BrokenRoutes>& faults) {
  size_t count = 0;
  for (const BrokenRoutes& broken : faults) {
    count += broken.destinations.size();
  }
  return count;
}

}  // namespace

metrics::Snapshot routes_metrics(const FabricRoutes& routes) {
  metrics::Snapshot snapshot;
  if (!routes.audit) {
    return snapshot;
  }
  // What was found is there, but 0 is a claim about all switches.
  const auto add_count = [&](const metrics::Metric& metric, size_t count, bool all_known) {
    if (count > 0 || all_known) {
      snapshot.add(metric, {}, count);
    }
  };
  const RouteAudit& audit = *routes.audit;
  add_count(kRoutesUnreachable, count_destinations(audit.unreachable), routes.is_complete());
  add_count(kRoutesLooping, count_destinations(audit.loops), routes.is_complete());
  add_count(kRoutesUneven, audit.uneven.size(), routes.is_complete());
  snapshot.add(kRoutesUnread, {}, audit.unread.size());

  std::map<std::optional<bool>, size_t> by_adaptive;
  for (const auto& [guid, table] : routes.tables.by_switch) {
    ++by_adaptive[table->adaptive];
  }
  add_count(kRoutesAdaptive, by_adaptive[true], by_adaptive[std::nullopt] == 0 && audit.unread.empty());
  if (routes.from_dump) {
    snapshot.add(kRoutesFileMismatch, {}, routes.dump_mismatch.empty() ? 0 : 1);
    snapshot.add(kRoutesFileModified, {}, to_seconds(routes.time.time_since_epoch()));
  }
  return snapshot;
}

}  // namespace ibscope::collectors
