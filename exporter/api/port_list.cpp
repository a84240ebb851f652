#include "exporter/api/port_list.h"

#include "fabric/sysfs/local_sweep.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

void write_lid(JsonWriter& json, Lid lid) {
  json.field("lid", is_unicast(lid) ? std::optional(lid) : std::nullopt);
}

class FabricPorts final : public PortList {
 public:
  explicit FabricPorts(const View& view)
      : view_(view),
        fabric_(latest_fabric(view)),
        topology_(*fabric_.topology),
        roles_(congestion_roles(view, topology_)),
        held_(held_senders(view, topology_)),
        adapter_waits_(view.sweep && view.sweep->rates ? compare_adapter_waits(*view.sweep->rates)
                                                       : decltype(adapter_waits_)()) {}

  size_t size() const override { return topology_.ports().size(); }

  std::optional<PortFacts> facts(size_t index) const override {
    const Port& port = topology_.ports()[index];
    if (port.link == LinkStatus::kNone) {
      return std::nullopt;
    }
    const size_t node = topology_.node_index_of(index);
    const std::optional<size_t> peer = topology_.peer_of(index);
    const std::vector<std::string>& hosts = fabric_.analysis.hosts;
    PortFacts facts{
        .id = port.id,
        .port_guid = port.port_guid,
        .name = topology_.nodes()[node].name,
        .host = hosts[node],
        .job_host =
            hosts[peer && topology_.nodes()[node].is_switch() ? topology_.node_index_of(*peer) : node],
        .kind = topology_.nodes()[node].kind,
        .tier = tier_name(fabric_.analysis.tiers[node]),
        .peer = peer,
        .rates = &current_rates(view_, index),
        .role = roles_[index],
        .waits_were_seen = waits_were_seen(topology_, index, current_rates(view_, index)),
        .held_up = held_[index]};
    if (const std::optional<size_t> swept = swept_port(view_, index)) {
      facts.sample = &view_.sweep->sweep->ports[*swept];
      facts.adapter_wait = facts.rates->wait_ticks_per_second ? adapter_waits_[*swept] : std::nullopt;
      facts.rising_errors = view_.sweep->errors.rises_of({}, port.id);
    }
    return facts;
  }

  void write_place(JsonWriter& json, size_t index) const override {
    write_end_fields(json, fabric_, index);
    write_lid(json, topology_.ports()[index].lid);
    write_peer(json, fabric_, index);
    write_rate_fields(json, working_rate(topology_, index), std::nullopt);
    write_known_faults(json, fabric_, topology_.ports()[index].id);
    json.field("reachable", is_reachable(view_, topology_.node_index_of(index)));
    json.field("link", view_.topology ? link_state_name(topology_.ports()[index]) : "");
    // Sweeps go on when walks fail, but what the last walk saw is then no longer the link's state.
    if (view_.topology) {
      json.field("up", is_active(topology_.ports()[index]));
      json.key("degraded").array(fabric_.analysis.degraded[index].reasons());
    } else {
      json.field("up", std::nullopt);
      json.field("degraded", std::nullopt);
    }
    const bool known = view_.topology && is_active(topology_.ports()[index]).has_value();
    json.field("rail_down",
               known ? std::optional(fabric_.analysis.rails.is_down(topology_, index)) : std::nullopt);
  }

  void write_times(JsonWriter& json) const override { write_rate_times(json, view_); }

 private:
  const View& view_;
  const AnalysedTopology& fabric_;
  const Topology& topology_;
  const std::vector<Role> roles_;
  const std::vector<bool> held_;
  const std::vector<std::optional<AdapterWait>> adapter_waits_;  // By the ports of the sweep.
};

class LocalPorts final : public PortList {
 public:
  explicit LocalPorts(const View& view) : local_(*view.local), now_(view.now) {}

  size_t size() const override { return local_.ports.size(); }

  std::optional<PortFacts> facts(size_t index) const override {
    const sysfs::LocalSweep::Port& port = local_.ports[index];
    return PortFacts{.id = port.id,
                     .name = port.device,
                     .rates = &port.rates,
                     .sample = &port.sample,
                     .rising_errors = local_.errors.rises_of(port.device, port.id)};
  }

  void write_place(JsonWriter& json, size_t index) const override {
    const sysfs::LocalSweep::Port& port = local_.ports[index];
    json.field("guid", port.id.guid == 0 ? "" : format_guid(port.id.guid));
    json.field("name", port.device);
    json.field("display_name", port.device);
    json.field("kind", to_string(NodeKind::kAdapter));
    json.field("port", port.id.number);
    write_lid(json, port.lid);
    write_rate_fields(json, port.rate, port.capacity);
    json.field("up", port.state ? std::optional(*port.state == PortState::kActive) : std::nullopt);
    for (const std::string_view unknown :
         {"host", "tier", "peer", "degraded", "rail_down", "known_faults", "reachable", "link"}) {
      json.field(unknown, std::nullopt);
    }
  }

  void write_times(JsonWriter& json) const override {
    write_rate_times(json, local_.interval, now_ - local_.time);
  }

 private:
  const sysfs::LocalSweep& local_;
  const TimePoint now_;
};

}  // namespace

std::shared_ptr<const PortList> list_fabric_ports(const View& view) {
  return std::make_shared<const FabricPorts>(view);
}

std::shared_ptr<const PortList> list_local_ports(const View& view) {
  if (!view.local) {
    throw Unavailable(view.why_missing("sysfs"));
  }
  return std::make_shared<const LocalPorts>(view);
}

bool asks_for_local_scope(const Parameters& parameters, const View& view) {
  constexpr std::array<std::string_view, 2> kScopes{"fabric", "local"};
  const std::optional<size_t> scope = parameters.choice("scope", kScopes);
  return scope ? *scope == 1 : !view.watches_fabric();
}

}  // namespace ibscope::api
