#include <algorithm>

#include "exporter/api/answers.h"
#include "exporter/api/parameters.h"
#include "exporter/api/roles.h"
#include "fabric/analysis/links.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

class TopologyAnswer {
 public:
  TopologyAnswer(const View& view, bool switches_only, bool nodes_only)
      : view_(view),
        fabric_(latest_fabric(view)),
        topology_(*fabric_.topology),
        roles_(congestion_roles(view, topology_)),
        nodes_only_(nodes_only) {
    const auto wanted = [&](const Node& node) { return !switches_only || node.is_switch(); };
    for (size_t node = 0; node < topology_.nodes().size(); ++node) {
      if (wanted(topology_.nodes()[node])) {
        nodes_.push_back(node);
      }
    }
    for (size_t port = 0; !nodes_only && port < topology_.ports().size(); ++port) {
      const std::optional<size_t> peer = cabled_peer(topology_, port);
      if (peer && port <= *peer && wanted(topology_.node_of(port)) && wanted(topology_.node_of(*peer))) {
        links_.push_back({port, *peer});
      }
    }
  }

  void operator()(JsonWriter& json) const {
    const std::vector<Tier>& tiers = fabric_.analysis.tiers;
    write_rate_times(json, view_);
    json.field("tier_count", tiers.empty() ? kNoTier : *std::max_element(tiers.begin(), tiers.end()));
    json.key("nodes").array(nodes_, [&](size_t node) { json.object([&] { write_node(json, node); }); });
    if (nodes_only_) {
      json.field("links", std::nullopt);
      return;
    }
    json.key("links").array(links_, [&](const Ends& ends) { json.object([&] { write_link(json, ends); }); });
  }

 private:
  using Ends = std::array<size_t, 2>;

  void write_node(JsonWriter& json, size_t index) const {
    const Node& node = topology_.nodes()[index];
    const Tier level = fabric_.analysis.tiers[index];
    write_node_fields(json, fabric_, index);
    json.field("level", level == kNoTier ? std::nullopt : std::optional(level));
    json.field("description", node.description);
    json.field("port_count", node.port_count);
    json.field("reachable", is_reachable(view_, index));
    write_known_faults(json, fabric_, node.guid);

    write_port_summary(json, index);

    const std::vector<SwitchUplinks>& all = fabric_.analysis.uplinks;
    const auto uplinks =
        !node.is_switch()
            ? all.end()
            : std::find_if(all.begin(), all.end(), [&](const SwitchUplinks& of) { return of.node == index; });
    json.field("uplink_capacity_ratio",
               uplinks == all.end() ? std::nullopt : std::optional(uplinks->capacity_ratio()));
    write_jobs(json, view_.jobs.get(), fabric_.hosts_of({&index, 1}));
  }

  void write_port_summary(JsonWriter& json, size_t node) const {
    // An empty optional is less than any number.
    std::optional<double> utilisation;
    std::optional<double> stall;
    Role role = Role::kNone;
    size_t linked = 0;
    size_t down = 0;
    size_t of_known_state = 0;
    size_t degraded = 0;
    size_t unseen = 0;
    size_t known_down = 0;
    size_t known_degraded = 0;
    const AcceptedFaults& known = fabric_.analysis.known;
    for (size_t index = topology_.first_port(node); index < topology_.first_port(node + 1); ++index) {
      const Port& port = topology_.ports()[index];
      if (port.link == LinkStatus::kNone) {
        continue;
      }
      utilisation = std::max(utilisation, current_rates(view_, index).utilisation);
      stall = std::max(stall, current_rates(view_, index).stall_share);
      role = std::max(role, roles_[index]);
      ++linked;
      of_known_state += port.link == LinkStatus::kDown || is_active(port).has_value() ? 1 : 0;
      if (port.link == LinkStatus::kDown || is_active(port) == false) {
        ++down;
        known_down += static_cast<size_t>(known.accepts(port.id, Fault::kDown));
      }
      if (fabric_.analysis.degraded[index]) {
        ++degraded;
        known_degraded += static_cast<size_t>(known.accepts(port.id, Fault::kDegraded));
      }
      unseen += waits_were_seen(topology_, index, current_rates(view_, index)) ? 0 : 1;
    }
    json.field("max_utilisation_ratio", utilisation);
    json.field("max_stall_ratio", stall);
    json.field("congestion", view_.congestion ? role_name(role, unseen == 0) : "");
    json.field("linked_port_count", linked);
    json.field("down_port_count", of_known_state > 0 || linked == 0 ? std::optional(down) : std::nullopt);
    json.field("degraded_port_count", degraded);
    json.field("unmeasured_port_count", topology_.nodes()[node].is_switch() ? unseen : 0);
    json.field("known_down_port_count", known_down);
    json.field("known_degraded_port_count", known_degraded);
  }

  void write_link(JsonWriter& json, const Ends& ends) const {
    const std::optional<bool> one = is_active(topology_.ports()[ends[0]]);
    const std::optional<bool> other = is_active(topology_.ports()[ends[1]]);
    json.field("up", one && other ? std::optional(*one && *other) : std::max(one, other));
    const bool working = working_rate(topology_, ends[0]) && working_rate(topology_, ends[1]);
    write_rate_fields(json, working ? working_rate(topology_, ends[0]) : std::nullopt, std::nullopt);
    json.key("degraded").array(fabric_.analysis.degraded[ends[0]].reasons());
    write_known_faults(json, fabric_, topology_.ports()[ends[0]].id);
    json.key("ends").array(ends, [&](size_t port) {
      json.object([&] {
        json.field("guid", format_guid(topology_.ports()[port].id.guid));
        json.field("port", topology_.ports()[port].id.number);
        write_traffic_fields(json, current_rates(view_, port));
      });
    });
  }

  const View& view_;
  const AnalysedTopology& fabric_;
  const Topology& topology_;

  std::vector<Role> roles_;
  bool nodes_only_;
  std::vector<size_t> nodes_;
  std::vector<Ends> links_;
};

}  // namespace

Answer answer_topology(const View& view, const http::NamedValues& query) {
  const Parameters parameters(query, {"switches_only", "nodes_only"});
  const bool switches_only = parameters.is_true("switches_only");
  const bool nodes_only = parameters.is_true("nodes_only");
  if (!view.topology) {
    throw Unavailable(view.why_missing("topology"));
  }
  return TopologyAnswer(view, switches_only, nodes_only);
}

}  // namespace ibscope::api
