#pragma once

#include "exporter/api/view.h"

// Answers describe the newest topology, as the checks do. The last sweep may be of an older one, so its
// readings are looked up here. Every index is one of latest_fabric().
namespace ibscope::api {

// Returns the newest topology, else the current sweep's. Throws Unavailable if neither is current.
const AnalysedTopology& latest_fabric(const View& view);

// Returns the port's index in the sweep, or nothing without a sweep that has the port.
std::optional<size_t> swept_port(const View& view, size_t port);
// The rates are all unknown until there are two sweeps, and if the link has changed since the last.
const PortRates& current_rates(const View& view, size_t port);
std::optional<bool> is_reachable(const View& view, size_t node);

}  // namespace ibscope::api
