#pragma once

#include <functional>
#include <span>

#include "exporter/api/json_writer.h"
#include "exporter/api/view.h"

// What the routes' answers have in common.
namespace ibscope::api {

// Writes the fields of an answer. It may refer to the view that it was made from.
using Answer = std::function<void(JsonWriter&)>;

// guid, name, kind, host and tier.
void write_node_fields(JsonWriter& json, const AnalysedTopology& fabric, size_t node);
// The same, and port.
void write_end_fields(JsonWriter& json, const AnalysedTopology& fabric, size_t port);
// "peer": the far end, or null.
void write_peer(JsonWriter& json, const AnalysedTopology& fabric, size_t port);

// speed, width and capacity_bytes_per_second.
void write_rate_fields(JsonWriter& json, std::optional<LinkRate> rate, std::optional<double> capacity);
// Nothing for a link that is down, whose rate is only remembered.
std::optional<LinkRate> working_rate(const Topology& topology, size_t port);
std::optional<bool> is_active(const Port& port);
void write_traffic_fields(JsonWriter& json, const PortRates& rates);

// id, name, user, account and partition.
void write_job_fields(JsonWriter& json, const Job& job);
// "jobs": null if they are not known.
void write_jobs(JsonWriter& json, const JobTable* table, std::span<const std::string_view> hosts);

// Returns the rates of a port of swept_fabric(), which are all unknown until there are two sweeps.
const PortRates& current_rates(const View& view, size_t port);
// The topology to which the counters belong, else the newest. Throws Unavailable if neither is current.
const AnalysedTopology& swept_fabric(const View& view);
// Writes interval_seconds and age_seconds: null without an interval, or for a view without rates.
void write_rate_times(JsonWriter& json, std::optional<Duration> interval, Duration age);
void write_rate_times(JsonWriter& json, const View& view);

}  // namespace ibscope::api
