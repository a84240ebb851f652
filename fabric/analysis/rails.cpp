#include "fabric/analysis/rails.h"

#include <algorithm>
#include <bit>
#include <set>

#include "fabric/analysis/links.h"
#include "fabric/analysis/rail_layouts.h"

namespace ibscope {
namespace {

// A host with half the usual adapters is taken for another type, unless it is alone or one in this many.
constexpr size_t kHostsForEachHalfHost = 50;

void add_broken_rails(const Topology& topology, const CabledHost& host, std::vector<size_t>& down) {
  const size_t before = down.size();
  bool host_is_on = false;
  for (const HostCable& cable : host.cables) {
    const Port& port = topology.ports()[cable.port];
    if (port.link == LinkStatus::kDown || is_up_but_not_active(port) ||
        is_up_but_not_active(topology.ports()[topology.peer_of(cable.port).value()])) {
      down.push_back(cable.port);
    } else if (port.link == LinkStatus::kUp && port.state == PortState::kActive) {
      host_is_on = true;
    }
  }
  if (!host_is_on) {
    down.resize(before);
  }
}

bool reaches_leaf(const CabledHost& host, size_t leaf) {
  return std::any_of(host.cables.begin(), host.cables.end(),
                     [&](const HostCable& cable) { return cable.leaf == leaf; });
}

// Returns the devices of `usual` that `host` lacks, or none if it has any that `usual` does not.
std::vector<std::string> devices_lacking(const CabledHost& host, const CabledHost& usual) {
  std::set<std::string> devices;
  for (const HostCable& cable : usual.cables) {
    devices.insert(cable.from.device);
  }
  const bool has_others = std::any_of(host.cables.begin(), host.cables.end(), [&](const HostCable& cable) {
    return !devices.contains(cable.from.device);
  });
  for (const HostCable& cable : host.cables) {
    devices.erase(cable.from.device);
  }
  return has_others ? std::vector<std::string>() : std::vector(devices.begin(), devices.end());
}

// Compares each host of a family that is built in rails with the family's units.
class RailJudge {
 public:
  RailJudge(const Topology& topology, std::span<const std::string> hosts, const Topology* plan,
            const HostFamily& family)
      : topology_(topology), hosts_(hosts), plan_(plan), family_(family) {
    for (const CabledHost* host : family.hosts) {
      ++hosts_by_count_[host->adapters];
    }
    for (const RailUnit& unit : family.units) {
      counts_of_units_.insert(unit.example->adapters);
    }
  }

  std::optional<MiscabledHost> miscabled(const CabledHost& host) const {
    const RailUnit* unit =
        unit_beside(host, [&](const CabledHost& example) { return have_same_devices(host, example); });
    if (unit == nullptr) {
      return std::nullopt;
    }
    MiscabledHost found{.cables = {}, .peers = unit->hosts};
    for (size_t device = 0; device < host.cables.size(); ++device) {
      const HostCable& cable = host.cables[device];
      const size_t proper = unit->example->cables[device].leaf;
      if (cable.leaf != proper && is_up(cable) && !is_planned(cable) && is_on_another_rail(host, device)) {
        found.cables.push_back({cable.port, proper});
      }
    }
    return found.cables.empty() ? std::nullopt : std::optional(found);
  }

  std::optional<ShortHost> short_of_adapters(const CabledHost& host) const {
    const auto present = std::find_if(host.cables.begin(), host.cables.end(),
                                      [&](const HostCable& cable) { return is_up(cable); });
    if (present == host.cables.end() || host.adapters >= *counts_of_units_.rbegin() ||
        std::all_of(host.cables.begin(), host.cables.end(),
                    [&](const HostCable& cable) { return is_planned(cable); })) {
      return std::nullopt;
    }
    const RailUnit* beside =
        unit_beside(host, [&](const CabledHost& example) { return example.adapters > host.adapters; });
    const RailUnit* unit = beside != nullptr ? beside : unit_with_one_more(host);
    if (unit == nullptr || is_a_type_of_its_own(host, unit->example->adapters)) {
      return std::nullopt;
    }
    ShortHost found{.node = topology_.node_index_of(present->port),
                    .adapters = host.adapters,
                    .usual_adapters = unit->example->adapters,
                    .devices = devices_lacking(host, *unit->example)};
    if (beside != nullptr) {
      add_leaves_lacking(host, *beside->example, found);
    }
    return found.adapters < found.usual_adapters ? std::optional(found) : std::nullopt;
  }

 private:
  bool is_up(const HostCable& cable) const { return topology_.ports()[cable.port].link == LinkStatus::kUp; }

  bool is_planned(const HostCable& cable) const {
    const std::optional<size_t> port =
        plan_ != nullptr ? plan_->same_port(topology_, cable.port) : std::nullopt;
    return port && plan_->peer_of(*port);
  }

  // Of the units that `fits` takes, the largest of those that have most of the host's cables on their leaves.
  // At least half must be.
  template <typename Fits>
  const RailUnit* unit_beside(const CabledHost& host, const Fits& fits) const {
    std::set<size_t> near;
    for (const HostCable& cable : host.cables) {
      for (auto [entry, end] = family_.units_by_leaf.equal_range(cable.leaf); entry != end; ++entry) {
        near.insert(entry->second);
      }
    }
    const RailUnit* best = nullptr;
    std::pair<size_t, size_t> best_rank{(host.cables.size() + 1) / 2, 0};
    for (const size_t index : near) {
      const RailUnit& unit = family_.units[index];
      if (!fits(*unit.example)) {
        continue;
      }
      const std::pair<size_t, size_t> rank{
          std::count_if(host.cables.begin(), host.cables.end(),
                        [&](const HostCable& cable) { return reaches_leaf(*unit.example, cable.leaf); }),
          unit.hosts};
      if (rank > best_rank) {
        best = &unit;
        best_rank = rank;
      }
    }
    return best;
  }

  // A spare port on the same rail of another unit is not, and nor is a switch that belongs to no rail.
  bool is_on_another_rail(const CabledHost& host, size_t device) const {
    const size_t leaf = host.cables[device].leaf;
    bool is_a_rail = false;
    for (auto [entry, end] = family_.units_by_leaf.equal_range(leaf); entry != end; ++entry) {
      const CabledHost& example = *family_.units[entry->second].example;
      if (have_same_devices(host, example)) {
        if (example.cables[device].leaf == leaf) {
          return false;
        }
        is_a_rail = true;
      }
    }
    return is_a_rail;
  }

  // When a leaf is dead, no host beside this one has all its adapters.
  const RailUnit* unit_with_one_more(const CabledHost& host) const {
    if (std::has_single_bit(host.adapters)) {
      return nullptr;
    }
    const auto found = std::find_if(family_.units.begin(), family_.units.end(), [&](const RailUnit& unit) {
      return unit.example->adapters == host.adapters + 1 && !devices_lacking(host, *unit.example).empty();
    });
    return found == family_.units.end() ? nullptr : &*found;
  }

  bool has_twin(const CabledHost& host) const {
    return std::any_of(family_.hosts.begin(), family_.hosts.end(), [&](const CabledHost* other) {
      return other != &host &&
             std::equal(host.cables.begin(), host.cables.end(), other->cables.begin(), other->cables.end(),
                        [](const HostCable& one, const HostCable& two) { return one.leaf == two.leaf; });
    });
  }

  bool is_a_type_of_its_own(const CabledHost& host, size_t usual) const {
    const size_t adapters = host.adapters;
    const size_t alike = hosts_by_count_.at(adapters);
    const size_t complete = hosts_by_count_.at(usual);
    if (alike > complete || 2 * adapters < usual) {
      return true;
    }
    if (2 * adapters == usual) {
      return alike > std::max<size_t>(1, complete / kHostsForEachHalfHost) || has_twin(host);
    }
    // Whole units are built with 2, 4 or 8 adapters, but hardly with 3 beside 4, or 7 beside 8.
    return counts_of_units_.contains(adapters) && (usual != adapters + 1 || std::has_single_bit(adapters));
  }

  void add_leaves_lacking(const CabledHost& host, const CabledHost& usual, ShortHost& found) const {
    std::set<size_t> lacking;
    for (const HostCable& cable : usual.cables) {
      if (!reaches_leaf(host, cable.leaf)) {
        lacking.insert(cable.leaf);
      }
      // The kernel numbers the remaining adapters anew when one falls off the bus.
      if (std::any_of(host.cables.begin(), host.cables.end(), [&](const HostCable& own) {
            return own.from == cable.from && own.leaf != cable.leaf;
          })) {
        found.devices.clear();
      }
    }
    for (const size_t leaf : lacking) {
      if (has_unnamed_adapter_of(host, leaf)) {
        ++found.adapters;
        found.devices.clear();
      } else {
        found.leaves.push_back(leaf);
      }
    }
  }

  // Whether the leaf has an adapter that may be the host's, and has not been given its name. That is one on
  // the port number that the host has on all its leaves, or else one more than another of those has.
  bool has_unnamed_adapter_of(const CabledHost& host, size_t leaf) const {
    const std::set<uint8_t> unnamed = ports_to_unnamed_adapters(leaf);
    std::set<uint8_t> numbers;
    bool has_more = false;
    for (const HostCable& cable : host.cables) {
      numbers.insert(topology_.ports()[cable.port].peer.value().number);
      has_more =
          has_more || (!unnamed.empty() && ports_to_unnamed_adapters(cable.leaf).size() < unnamed.size());
    }
    return numbers.size() == 1 ? unnamed.contains(*numbers.begin()) : has_more;
  }

  std::set<uint8_t> ports_to_unnamed_adapters(size_t leaf) const {
    std::set<uint8_t> numbers;
    for (size_t port = topology_.first_port(leaf); port < topology_.first_port(leaf + 1); ++port) {
      const std::optional<size_t> peer = live_peer(topology_, port);
      if (peer && topology_.node_of(*peer).kind == NodeKind::kAdapter &&
          hosts_[topology_.node_index_of(*peer)].empty()) {
        numbers.insert(topology_.ports()[port].id.number);
      }
    }
    return numbers;
  }

  const Topology& topology_;
  const std::span<const std::string> hosts_;
  const Topology* plan_;
  const HostFamily& family_;
  std::map<size_t, size_t> hosts_by_count_;  // Of adapters.
  std::set<size_t> counts_of_units_;         // The adapters of a host, in any unit.
};

}  // namespace

bool RailFaults::is_down(const Topology& topology, size_t port) const {
  return std::binary_search(down.begin(), down.end(), port) ||
         std::binary_search(down.begin(), down.end(), cabled_peer(topology, port).value_or(port));
}

RailFaults find_rail_faults(const Topology& topology, std::span<const std::string> hosts,
                            const Topology* plan) {
  RailFaults faults;
  const std::vector<CabledHost> cabled = find_cabled_hosts(topology, hosts);
  for (const CabledHost& host : cabled) {
    add_broken_rails(topology, host, faults.down);
  }
  std::sort(faults.down.begin(), faults.down.end());

  for (const HostFamily& family : find_host_families(cabled)) {
    if (family.units.empty()) {
      continue;
    }
    const RailJudge judge(topology, hosts, plan, family);
    for (const CabledHost* host : family.hosts) {
      if (std::optional<MiscabledHost> found = judge.miscabled(*host)) {
        faults.miscabled.push_back(std::move(*found));
      }
      if (std::optional<ShortHost> found = judge.short_of_adapters(*host)) {
        faults.short_hosts.push_back(std::move(*found));
      }
    }
  }
  return faults;
}

}  // namespace ibscope
