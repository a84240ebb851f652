#pragma once

#include <string_view>
#include <vector>

#include "exporter/api/view.h"

namespace ibscope::api {

// A port's part in congestion, the least important first.
enum class Role : uint8_t { kNone, kSuspectedVictim, kVictim, kSuspectedRoot, kRoot };

std::string_view role_name(Role role);

// One for each port. All are kNone without a current diagnosis.
std::vector<Role> congestion_roles(const View& view, const Topology& topology);

// Whether it is a switch port that may be stalled for all we know.
bool is_unmeasured(const Topology& topology, size_t port, const PortRates& rates);

}  // namespace ibscope::api
