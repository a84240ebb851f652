#include "fabric/events/root_changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "fabric/jobs/harm.h"
#include "fabric/model/display_names.h"
#include "support/words.h"

namespace ibscope {
namespace {

std::vector<std::string_view> hosts_concerned(const AnalysedTopology& fabric, const AssessedRoot& assessed) {
  std::vector<size_t> nodes = assessed.root->senders(*fabric.topology);
  nodes.insert(nodes.end(), assessed.end_nodes.begin(), assessed.end_nodes.end());
  return fabric.hosts_of(nodes);
}

std::string root_sentence(const AssessedRoot& assessed, const std::string& place, bool is_new) {
  std::string cause(assessed.root->cause == Cause::kUnknown ? "cause unknown"
                                                            : to_string(assessed.root->cause));
  std::replace(cause.begin(), cause.end(), '_', ' ');
  return fmt::format(
      "Congestion {} at {}: {}.{}", is_new ? "began" : "was there from the start", place, cause,
      assessed.held_hosts.empty() ? "" : " It held up " + first_few(assessed.held_hosts) + '.');
}

}  // namespace

void RootChanges::note(const FabricCongestion& congestion, ChangeList& changes) {
  const AnalysedTopology& fabric = *congestion.fabric;
  std::set<PortId> present;
  for (const Root& root : congestion.roots) {
    if (root.suspected) {
      continue;
    }
    const PortId id = fabric.topology->ports()[root.port].id;
    present.insert(id);
    const AssessedRoot assessed = assess_root(fabric, root, nullptr);
    std::string place = port_and_peer_words(*fabric.topology, root.port);
    Change change =
        changes.make({EventKind::kRootBegun, id, congestion.time, root_sentence(assessed, place, has_looked_),
                      changes.link_ends(fabric, root.port), hosts_concerned(fabric, assessed)});
    if (const auto known = roots_.find(id); known == roots_.end()) {
      roots_[id] = {change, std::move(place), congestion.time - congestion.rates->interval, congestion.time};
      changes.add(std::move(change));
    } else if (!root.fading) {
      known->second.so_far.absorb(change);
      known->second.last_seen = congestion.time;
    }
  }
  for (auto root = roots_.begin(); root != roots_.end();) {
    if (present.contains(root->first)) {
      ++root;
      continue;
    }
    Lasting& lasting = root->second;
    Change& ended = changes.add(std::move(lasting.so_far));
    ended.kind = EventKind::kRootEnded;
    ended.first = ended.last = changes.to_wall(congestion.time);
    ended.count = 1;
    const std::optional<size_t> port = fabric.topology->find_port(root->first);
    const bool unread = port && fabric.topology->ports()[*port].link != LinkStatus::kDown &&
                        !congestion.rates->ports[*port].transmit_bytes_per_second;
    ended.summary = fmt::format("Congestion at {} {}. It was seen for {}.", lasting.place,
                                unread ? "may go on, but the port cannot be read" : "ended",
                                format_span(lasting.last_seen - lasting.began, Rounding::kUp));
    root = roots_.erase(root);
  }
  has_looked_ = true;
}

}  // namespace ibscope
