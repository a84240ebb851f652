#pragma once

#include <functional>
#include <span>

#include "exporter/api/json_writer.h"
#include "exporter/api/latest_fabric.h"

// Helpers that write the JSON fields which several routes share.
namespace ibscope::api {

// Writes the fields of an answer. It may refer to the view that it was made from.
using Answer = std::function<void(JsonWriter&)>;

// Writes "file": the file that the answer is from, or null for a fabric.
void write_origin(JsonWriter& json, const std::optional<FileOrigin>& origin);

// Writes a whole number of seconds. It is rounded down, so that it stays in its minute.
void write_timestamp(JsonWriter& json, std::string_view name, std::optional<WallTime> time);

// Writes guid, name, display_name, kind, host and tier.
void write_node_fields(JsonWriter& json, const AnalysedTopology& fabric, size_t node);
// Writes the fields of the port's node, and the port's number.
void write_end_fields(JsonWriter& json, const AnalysedTopology& fabric, size_t port);
// Writes "peer": the far end of the link, or null.
void write_peer(JsonWriter& json, const AnalysedTopology& fabric, size_t port);

// Writes "known_faults": the rows of --known-faults that cover a node or a port.
void write_known_faults(JsonWriter& json, const AnalysedTopology& fabric, Guid node);
void write_known_faults(JsonWriter& json, const AnalysedTopology& fabric, PortId port);

// Writes speed, width and capacity_bytes_per_second.
void write_rate_fields(JsonWriter& json, std::optional<LinkRate> rate, std::optional<double> capacity);
// Returns the link's rate, or nothing if the link is down or the node has left: that rate is only remembered.
std::optional<LinkRate> working_rate(const Topology& topology, size_t port);
std::optional<bool> is_active(const Port& port);
// "up", "down", "unseen", or "none" for a port that has never had a link.
std::string_view link_state_name(const Port& port);
void write_traffic_fields(JsonWriter& json, const PortRates& rates);

// Writes id, name, user, account and partition.
void write_job_fields(JsonWriter& json, const Job& job);
// Writes the jobs on these hosts, or null if there is no table.
void write_jobs(JsonWriter& json, const JobTable* table, std::span<const std::string_view> hosts,
                std::string_view name = "jobs");

// Writes interval_seconds and age_seconds: null without an interval, or for a view without rates.
void write_rate_times(JsonWriter& json, std::optional<Duration> interval, Duration age);
void write_rate_times(JsonWriter& json, const View& view);

}  // namespace ibscope::api
