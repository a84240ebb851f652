#pragma once

#include <string_view>
#include <vector>

#include "exporter/api/view.h"

namespace ibscope::api {

// A port's part in congestion, the least important first.
enum class Role : uint8_t { kNone, kSuspectedVictim, kVictim, kSuspectedRoot, kRoot };

std::string_view role_name(Role role);

// Returns the role of each port of the topology. All are kNone without a current diagnosis.
std::vector<Role> congestion_roles(const View& view, const Topology& topology);

// Returns true for a switch port whose stall share is unknown and which is not known to be free of waits.
bool is_unmeasured(const Topology& topology, size_t port, const PortRates& rates);

}  // namespace ibscope::api
