#include "exporter/api/fields.h"

#include <algorithm>

#include "support/error.h"

namespace ibscope::api {
namespace {

template <typename T>
void keep_each_once(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

void write_node_fields(JsonWriter& json, const LabelledTopology& fabric, size_t node) {
  const Node& found = fabric.topology->nodes()[node];
  json.field("guid", format_guid(found.guid));
  json.field("name", found.name);
  json.field("kind", to_string(found.kind));
  json.field("host", fabric.health.hosts[node]);
  json.field("tier", tier_name(fabric.health.tiers[node]));
}

void write_end_fields(JsonWriter& json, const LabelledTopology& fabric, size_t port) {
  write_node_fields(json, fabric, fabric.topology->node_index_of(port));
  json.field("port", fabric.topology->ports()[port].id.number);
}

void write_peer(JsonWriter& json, const LabelledTopology& fabric, size_t port) {
  if (const std::optional<size_t> peer = fabric.topology->peer_of(port)) {
    json.key("peer").object([&] { write_end_fields(json, fabric, *peer); });
  } else {
    json.field("peer", std::nullopt);
  }
}

void write_rate_fields(JsonWriter& json, std::optional<LinkRate> rate, std::optional<double> capacity) {
  json.field("speed", rate ? to_string(rate->speed) : "");
  json.field("width", rate ? rate->width() : "");
  json.field("capacity_bytes_per_second", rate ? rate->bytes_per_second() : capacity);
}

std::optional<LinkRate> working_rate(const Topology& topology, size_t port) {
  const bool gone =
      topology.ports()[port].link == LinkStatus::kDown || topology.node_of(port).presence == Presence::kLeft;
  return gone ? std::nullopt : topology.ports()[port].rate;
}

std::optional<bool> is_active(const Port& port) {
  return port.state == PortState::kUnknown ? std::nullopt : std::optional(port.state == PortState::kActive);
}

std::vector<std::string_view> degradation_reasons(const Degradation& link) {
  std::vector<std::string_view> reasons;
  for (const auto& [applies, reason] : {std::pair{link.width, "width"},
                                        {link.speed, "speed"},
                                        {link.slower_than_siblings, "slower_than_siblings"}}) {
    if (applies) {
      reasons.emplace_back(reason);
    }
  }
  return reasons;
}

void write_traffic_fields(JsonWriter& json, const PortRates& rates) {
  json.field("transmit_bytes_per_second", rates.transmit_bytes_per_second);
  json.field("utilisation_ratio", rates.utilisation);
  json.field("stall_ratio", rates.stall_share);
  json.field("wait_ticks_per_second", rates.wait_ticks_per_second);
}

std::vector<std::string_view> hosts_of(const LabelledTopology& fabric, std::span<const size_t> nodes) {
  std::vector<std::string_view> hosts;
  for (const size_t node : nodes) {
    if (const std::string& host = fabric.health.hosts[node]; !host.empty()) {
      hosts.emplace_back(host);
    }
  }
  keep_each_once(hosts);
  return hosts;
}

std::vector<const Job*> jobs_on(const JobTable& table, std::span<const std::string_view> hosts) {
  std::vector<const Job*> jobs;
  for (const std::string_view host : hosts) {
    const std::vector<const Job*> here = table.on_host(host);
    jobs.insert(jobs.end(), here.begin(), here.end());
  }
  keep_each_once(jobs);
  return jobs;
}

void write_job_fields(JsonWriter& json, const Job& job) {
  json.field("id", job.id);
  json.field("name", job.name);
  json.field("user", job.user);
  json.field("account", job.account);
  json.field("partition", job.partition);
}

void write_jobs(JsonWriter& json, const JobTable* table, std::span<const std::string_view> hosts) {
  if (table == nullptr) {
    json.field("jobs", std::nullopt);
    return;
  }
  json.key("jobs").array(jobs_on(*table, hosts),
                         [&](const Job* job) { json.object([&] { write_job_fields(json, *job); }); });
}

FabricRates current_rates(const View& view, const LabelledTopology& fabric) {
  if (view.sweep && view.sweep->previous) {
    return rates_between(*view.sweep->previous, *view.sweep->sweep);
  }
  FabricRates unknown{fabric.topology, {}};
  unknown.ports.resize(fabric.topology->ports().size());
  return unknown;
}

const LabelledTopology& swept_fabric(const View& view) {
  if (!view.sweep && !view.topology) {
    throw Unavailable(view.why_missing("topology"));
  }
  return view.sweep ? *view.sweep->fabric : *view.topology;
}

void write_rate_times(JsonWriter& json, const View& view) {
  std::optional<double> interval;
  std::optional<double> age;
  if (view.sweep && view.sweep->previous) {
    interval = to_seconds(view.sweep->sweep->started - view.sweep->previous->started);
    age = to_seconds(std::max(Duration::zero(), view.now - view.sweep->sweep->started));
  }
  json.field("interval_seconds", interval);
  json.field("age_seconds", age);
}

}  // namespace ibscope::api
