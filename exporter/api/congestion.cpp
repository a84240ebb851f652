#include <algorithm>

#include "exporter/api/answers.h"
#include "exporter/api/parameters.h"
#include "exporter/api/roles.h"
#include "fabric/congestion/unmeasured.h"
#include "fabric/jobs/harm.h"
#include "fabric/routes/fabric_routes.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

struct CongestionAnswer {
  const View& view;
  const FabricCongestion& congestion;
  const AnalysedTopology& fabric;
  std::vector<AssessedRoot> listed;
  size_t actionable;
  size_t victim_limit;

  void operator()(JsonWriter& json) const {
    write_rate_times(json, congestion.rates->interval, view.now - congestion.time);
    json.key("thresholds").object([&] {
      json.field("stall_ratio", congestion.thresholds.stalled);
      json.field("utilisation_ratio", congestion.thresholds.busy);
    });
    write_unmeasured(json);
    json.field("root_count", congestion.roots.size());
    json.field("suspected_root_count", std::count_if(congestion.roots.begin(), congestion.roots.end(),
                                                     [](const Root& root) { return root.suspected; }));
    json.field("actionable_root_count", actionable);
    json.key("roots").array(listed,
                            [&](const AssessedRoot& root) { json.object([&] { write_root(json, root); }); });
  }

  void write_unmeasured(JsonWriter& json) const {
    const Topology& topology = *fabric.topology;
    size_t of_switches = 0;
    size_t of_adapters = 0;
    size_t unpolled = 0;
    for (size_t port = 0; port < topology.ports().size(); ++port) {
      const Unmeasured why = why_unmeasured(topology, port, congestion.rates->ports[port]);
      if (why == Unmeasured::kNotPolled) {
        ++unpolled;
      } else if (why != Unmeasured::kNo) {
        ++(topology.node_of(port).is_switch() ? of_switches : of_adapters);
      }
    }
    json.field("unmeasured_port_count", of_switches);
    json.field("unmeasured_adapter_port_count", of_adapters);
    json.field("unpolled_port_count", unpolled);
  }

  void write_root(JsonWriter& json, const AssessedRoot& assessed) const {
    const Root& root = *assessed.root;
    write_end_fields(json, fabric, root.port);
    write_peer(json, fabric, root.port);
    json.field("cause", to_string(root.cause));
    json.field("suspected", root.suspected);
    json.field("fading", root.fading);
    json.field("pattern", pattern_name(root.intermittent));
    json.field("harm", to_string(assessed.harm));
    json.field("actionable", assessed.actionable());
    json.field("advice", advice(*fabric.topology, root));
    json.field("lost_bytes_per_second", root.lost_bytes_per_second);
    json.key("evidence").object([&] { write_evidence(json, root.evidence); });
    write_hosts_and_jobs(json, assessed.end_nodes);
    write_held(json, assessed);
    write_possible_senders(json, root);
    write_destinations(json, fabric.topology->ports()[root.port].id);
    json.field("victim_count", root.victims.size());
    json.field("suspected_victim_count", root.victims.size() - root.stalled_victims());
    json.key("victims").array(
        std::span(root.victims).first(std::min(victim_limit, root.victims.size())),
        [&](const Victim& victim) { json.object([&] { write_victim(json, victim); }); });
  }

  void write_held(JsonWriter& json, const AssessedRoot& assessed) const {
    json.key("held_hosts").array(assessed.held_hosts);
    if (view.jobs) {
      json.key("held_jobs").array(assessed.held_jobs, [&](const HeldJob& held) {
        json.object([&] {
          write_job_fields(json, *held.job);
          json.field("held_ratio", held.share);
        });
      });
    } else {
      json.field("held_jobs", std::nullopt);
    }
    const std::span senders(assessed.root->held_senders);
    json.field("held_sender_count", senders.size());
    json.key("held_senders")
        .array(senders.first(std::min(victim_limit, senders.size())), [&](const HeldSender& sender) {
          json.object([&] {
            write_end_fields(json, fabric, sender.port);
            write_peer(json, fabric, sender.port);
            json.field("held_ratio", sender.share);
            json.field("held_ratio_estimated", sender.share_estimated);
          });
        });
  }

  void write_possible_senders(JsonWriter& json, const Root& root) const {
    std::vector<size_t> nodes =
        root.held_senders.empty() ? root.senders(*fabric.topology) : std::vector<size_t>();
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    json.field("possible_sender_count", nodes.size());
    json.key("possible_senders")
        .array(std::span(nodes).first(std::min(victim_limit, nodes.size())),
               [&](size_t node) { json.object([&] { write_node_fields(json, fabric, node); }); });
    write_jobs(json, view.jobs.get(), fabric.hosts_of(nodes), "possible_jobs");
  }

  void write_destinations(JsonWriter& json, PortId root) const {
    const std::shared_ptr<const FabricRoutes> routes = view.results.find<FabricRoutes>();
    const std::optional<std::vector<size_t>> ports =
        routes ? routes->destinations_through(root) : std::nullopt;
    if (!ports) {
      for (const std::string_view unknown : {"destination_hosts", "destination_count", "destinations"}) {
        json.field(unknown, std::nullopt);
      }
      return;
    }
    json.key("destination_hosts").array(routes->hosts_of(*ports));
    json.field("destination_count", ports->size());
    json.key("destinations")
        .array(std::span(*ports).first(std::min(victim_limit, ports->size())),
               [&](size_t port) { json.object([&] { write_end_fields(json, *routes->fabric, port); }); });
  }

  void write_evidence(JsonWriter& json, const Evidence& evidence) const {
    const auto write_end = [&](size_t port) { json.object([&] { write_end_fields(json, fabric, port); }); };
    const auto proper = evidence.degradation ? std::optional(evidence.degradation.proper_rate) : std::nullopt;
    json.field("utilisation_ratio", evidence.utilisation);
    json.field("utilisation_in_bursts_ratio", evidence.utilisation_in_bursts);
    json.field("stall_ratio", evidence.stall_share);
    json.field("stalled_feeder_count", evidence.stalled_feeders);
    json.field("suspected_feeder_count", evidence.suspected_feeders);
    json.field("sibling_count", evidence.siblings);
    json.field("sibling_utilisation_ratio", evidence.sibling_utilisation);
    json.field("siblings_lost", evidence.siblings_lost);
    json.field("proper_speed", proper ? to_string(proper->speed) : "");
    json.field("proper_width", proper ? proper->width() : "");
    json.key("rivals").array(evidence.rivals, write_end);
    json.key("loop").array(evidence.loop, write_end);
    json.field("next_switch_silent", evidence.next_switch_silent);
    json.key("blind_ports").array(evidence.blind_ports, write_end);
    json.field("virtual_lane_count", evidence.virtual_lanes);
    json.field("tick_rule_wrong", evidence.tick_rule_wrong);
  }

  void write_victim(JsonWriter& json, const Victim& victim) const {
    write_end_fields(json, fabric, victim.port);
    write_peer(json, fabric, victim.port);
    json.field("suspected", victim.suspected);
    json.field("stall_ratio", victim.stall_share);
    json.field("lost_bytes_per_second", victim.lost_bytes_per_second);
    write_hosts_and_jobs(json, victim.end_nodes);
  }

  void write_hosts_and_jobs(JsonWriter& json, const std::vector<size_t>& nodes) const {
    const std::vector<std::string_view> hosts = fabric.hosts_of(nodes);
    json.key("hosts").array(hosts);
    write_jobs(json, view.jobs.get(), hosts);
  }
};

}  // namespace

Answer answer_congestion(const View& view, const http::NamedValues& query) {
  const Parameters parameters(query, {"limit", "victim_limit", "guid", "port"});
  const std::set<Guid> guids = parameters.guids("guid");
  const std::optional<size_t> number = parameters.number("port", UINT8_MAX);
  const size_t limit = parameters.number("limit").value_or(SIZE_MAX);
  const size_t victims = parameters.number("victim_limit").value_or(SIZE_MAX);
  // An empty list would read as a fabric without congestion.
  if (!view.congestion) {
    throw Unavailable(view.why_missing("congestion"));
  }
  const AnalysedTopology& fabric = *view.congestion->fabric;
  std::vector<AssessedRoot> listed;
  size_t actionable = 0;
  for (AssessedRoot& assessed : assess_roots(fabric, view.congestion->roots, view.jobs.get())) {
    const PortId id = fabric.topology->ports()[assessed.root->port].id;
    actionable += assessed.actionable() ? 1 : 0;
    if (listed.size() < limit && (guids.empty() || guids.contains(id.guid)) &&
        (!number || id.number == *number)) {
      listed.push_back(std::move(assessed));
    }
  }
  return CongestionAnswer{view, *view.congestion, fabric, std::move(listed), actionable, victims};
}

}  // namespace ibscope::api
