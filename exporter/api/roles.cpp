#include "exporter/api/roles.h"
#include "fabric/congestion/unmeasured.h"

#include <array>

namespace ibscope::api {
namespace {

// The diagnosis may be of an older topology, so its ports are looked up by id.
std::optional<size_t> find_diagnosed(const View& view, const Topology& topology, size_t diagnosed) {
  return topology.same_port(*view.congestion->fabric->topology, diagnosed);
}

}  // namespace

std::string_view role_name(Role role, bool judged) {
  constexpr std::array<std::string_view, 5> kNames{"none", "suspected_victim", "victim", "suspected_root",
                                                   "root"};
  return role == Role::kNone && !judged ? "" : kNames.at(static_cast<size_t>(role));
}

std::vector<Role> congestion_roles(const View& view, const Topology& topology) {
  std::vector<Role> roles(topology.ports().size());
  if (!view.congestion) {
    return roles;
  }
  const auto mark = [&](size_t diagnosed, Role role) {
    if (const auto port = find_diagnosed(view, topology, diagnosed)) {
      roles[*port] = std::max(roles[*port], role);
    }
  };
  for (const Root& root : view.congestion->roots) {
    mark(root.port, root.suspected ? Role::kSuspectedRoot : Role::kRoot);
    for (const Victim& victim : root.victims) {
      mark(victim.port, victim.suspected ? Role::kSuspectedVictim : Role::kVictim);
    }
  }
  return roles;
}

std::vector<bool> held_senders(const View& view, const Topology& topology) {
  std::vector<bool> held(topology.ports().size());
  if (!view.congestion) {
    return held;
  }
  for (const Root& root : view.congestion->roots) {
    for (const HeldSender& sender : root.held_senders) {
      if (const auto port = find_diagnosed(view, topology, sender.port); port && !root.suspected) {
        held[*port] = true;
      }
    }
  }
  return held;
}

bool waits_were_seen(const Topology& topology, size_t port, const PortRates& rates) {
  const Unmeasured why = why_unmeasured(topology, port, rates);
  return why == Unmeasured::kNo || (why == Unmeasured::kTickUnknown && !topology.node_of(port).is_switch());
}

}  // namespace ibscope::api
