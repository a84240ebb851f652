#include "exporter/api/fields.h"

#include <algorithm>
#include <array>

#include "fabric/model/display_names.h"

namespace ibscope::api {
namespace {

void write_covers(JsonWriter& json, const AcceptedFaults& known, const AcceptedFaults::Covers& covers) {
  json.key("known_faults").array(covers, [&](const AcceptedFaults::Cover& cover) {
    std::vector<std::string_view> names;
    for (size_t fault = 0; fault < cover.faults.size(); ++fault) {
      if (cover.faults[fault]) {
        names.push_back(kFaultNames.at(fault));
      }
    }
    json.object([&] {
      json.key("faults").array(names);
      json.field("reason", known.rows[cover.row].listed.reason);
      json.field("until", known.rows[cover.row].listed.until_text);
    });
  });
}

}  // namespace

void write_origin(JsonWriter& json, const std::optional<FileOrigin>& origin) {
  if (!origin) {
    json.field("file", std::nullopt);
    return;
  }
  json.key("file").object([&json, &file = *origin] {
    json.field("kind", to_string(file.kind));
    json.field("name", file.name);
    write_timestamp(json, "taken_timestamp_seconds", file.taken);
    json.field("anonymised", file.anonymised);
    json.field("summary", origin_words(file));
  });
}

void write_timestamp(JsonWriter& json, std::string_view name, std::optional<WallTime> time) {
  json.field(name, time ? std::optional(std::chrono::system_clock::to_time_t(*time)) : std::nullopt);
}

void write_known_faults(JsonWriter& json, const AnalysedTopology& fabric, Guid node) {
  const AcceptedFaults& known = fabric.analysis.known;
  write_covers(json, known, AcceptedFaults::covers_of(known.nodes, node));
}

void write_known_faults(JsonWriter& json, const AnalysedTopology& fabric, PortId port) {
  const AcceptedFaults& known = fabric.analysis.known;
  write_covers(json, known, AcceptedFaults::covers_of(known.ports, port));
}

void write_node_fields(JsonWriter& json, const AnalysedTopology& fabric, size_t node) {
  const Node& found = fabric.topology->nodes()[node];
  json.field("guid", format_guid(found.guid));
  json.field("name", found.name);
  json.field("display_name", node_words(found));
  json.field("kind", to_string(found.kind));
  json.field("host", fabric.analysis.hosts[node]);
  json.field("tier", tier_name(fabric.analysis.tiers[node]));
}

void write_end_fields(JsonWriter& json, const AnalysedTopology& fabric, size_t port) {
  write_node_fields(json, fabric, fabric.topology->node_index_of(port));
  json.field("port", fabric.topology->ports()[port].id.number);
}

void write_peer(JsonWriter& json, const AnalysedTopology& fabric, size_t port) {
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

std::string_view link_state_name(const Port& port) {
  constexpr std::array<std::string_view, 4> kNames{"none", "up", "unseen", "down"};
  return kNames.at(static_cast<size_t>(port.link));
}

void write_traffic_fields(JsonWriter& json, const PortRates& rates) {
  json.field("transmit_bytes_per_second", rates.transmit_bytes_per_second);
  json.field("utilisation_ratio", rates.utilisation);
  json.field("stall_ratio", rates.stall_share);
  json.field("wait_ticks_per_second", rates.wait_ticks_per_second);
}

void write_job_fields(JsonWriter& json, const Job& job) {
  json.field("id", job.id);
  json.field("name", job.name);
  json.field("user", job.user);
  json.field("account", job.account);
  json.field("partition", job.partition);
}

void write_jobs(JsonWriter& json, const JobTable* table, std::span<const std::string_view> hosts,
                std::string_view name) {
  if (table == nullptr) {
    json.field(name, std::nullopt);
    return;
  }
  json.key(name).array(table->on_hosts(hosts),
                       [&](const Job* job) { json.object([&] { write_job_fields(json, *job); }); });
}

void write_rate_times(JsonWriter& json, std::optional<Duration> interval, Duration age) {
  json.field("interval_seconds", interval ? std::optional(to_seconds(*interval)) : std::nullopt);
  json.field("age_seconds",
             interval ? std::optional(to_seconds(std::max(Duration::zero(), age))) : std::nullopt);
}

void write_rate_times(JsonWriter& json, const View& view) {
  if (view.sweep && view.sweep->rates) {
    write_rate_times(json, view.sweep->rates->interval, view.now - view.sweep->sweep->started);
  } else {
    write_rate_times(json, std::nullopt, {});
  }
}

}  // namespace ibscope::api
