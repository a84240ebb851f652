#pragma once

#include <string_view>
#include <vector>

#include "exporter/api/view.h"

namespace ibscope::api {

// A port's part in congestion, the least important first.
enum class Role : uint8_t { kNone, kSuspectedVictim, kVictim, kSuspectedRoot, kRoot };

// Returns the role's name, or "" for kNone unless the waits were seen: "none" would read as healthy.
std::string_view role_name(Role role, bool judged);

// Returns the role of each port of the topology. All are kNone without a current diagnosis.
std::vector<Role> congestion_roles(const View& view, const Topology& topology);

// Returns, for each port of the topology, whether it is a sender that a confirmed root holds up.
std::vector<bool> held_senders(const View& view, const Topology& topology);

// Whether the diagnosis could judge the port's waits. An adapter's count even if its tick is unknown.
bool waits_were_seen(const Topology& topology, size_t port, const PortRates& rates);

}  // namespace ibscope::api
