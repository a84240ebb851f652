#include "fabric/congestion/tracker.h"

#include <algorithm>

#include "fabric/analysis/links.h"

namespace ibscope {
namespace {

constexpr unsigned kMissesToDrop = 2;

// Carries indices over from one topology to the next, and drops what has gone.
struct Renumbering {
  const Topology& from;
  const Topology& to;

  // Nothing if the port's link has gone or leads elsewhere.
  std::optional<size_t> port(size_t old) const {
    const std::optional<size_t> now = to.same_port(from, old);
    const bool same_link = now && cabled_peer(to, *now) && to.ports()[*now].link != LinkStatus::kDown &&
                           to.ports()[*now].peer == from.ports()[old].peer;
    return same_link ? now : std::nullopt;
  }
  std::optional<size_t> node(size_t old) const { return to.find_node(from.nodes()[old].guid); }

  void apply(std::vector<size_t>& indices, std::optional<size_t> (Renumbering::*find)(size_t) const) const {
    std::vector<size_t> kept;
    for (const size_t old : indices) {
      if (const std::optional<size_t> now = (this->*find)(old)) {
        kept.push_back(*now);
      }
    }
    indices = std::move(kept);
  }

  void apply(Root& root) const {
    root.port = port(root.port).value();
    apply(root.end_nodes, &Renumbering::node);
    apply(root.shared_senders, &Renumbering::node);
    apply(root.evidence.loop, &Renumbering::port);
    apply(root.evidence.blind_ports, &Renumbering::port);
    if (root.evidence.receiver_port) {
      root.evidence.receiver_port = port(*root.evidence.receiver_port);
    }
    std::erase_if(root.held_senders, [this](const HeldSender& sender) { return !port(sender.port); });
    for (HeldSender& sender : root.held_senders) {
      sender.port = port(sender.port).value();
    }
    std::erase_if(root.victims, [this](const Victim& victim) { return !port(victim.port); });
    for (Victim& victim : root.victims) {
      victim.port = port(victim.port).value();
      apply(victim.end_nodes, &Renumbering::node);
    }
  }
};

}  // namespace

std::vector<Root> RootTracker::update(const std::shared_ptr<const Topology>& topology,
                                      std::vector<Root> found) {
  const bool first = topology_ == nullptr;
  move_to(topology);
  for (auto& [port, track] : tracks_) {
    ++track.misses;
  }
  std::vector<Root> suspected;
  for (Root& root : found) {
    if (root.suspected) {
      suspected.push_back(std::move(root));
      continue;
    }
    const auto [entry, is_new] = tracks_.try_emplace(root.port);
    Track& track = entry->second;
    track.misses = 0;
    if (track.named && track.named->cause != root.cause && !track.named->fading) {
      track.named->fading = true;
    } else if (first || !is_new) {
      track.named = std::move(root);
    }
  }
  std::erase_if(tracks_, [](const auto& entry) { return entry.second.misses >= kMissesToDrop; });

  std::vector<Root> roots;
  for (auto& [port, track] : tracks_) {
    if (track.named) {
      track.named->fading = track.named->fading || track.misses > 0;
      roots.push_back(*track.named);
    }
  }
  for (Root& root : suspected) {
    if (const auto entry = tracks_.find(root.port); entry == tracks_.end() || !entry->second.named) {
      roots.push_back(std::move(root));
    }
  }
  sort_worst_first(roots);
  return roots;
}

void RootTracker::move_to(const std::shared_ptr<const Topology>& topology) {
  if (topology_ && topology_ != topology) {
    const Renumbering renumbering{*topology_, *topology};
    std::map<size_t, Track> moved;
    for (auto& [old, track] : tracks_) {
      if (const std::optional<size_t> port = renumbering.port(old)) {
        if (track.named) {
          renumbering.apply(*track.named);
        }
        moved.emplace(*port, std::move(track));
      }
    }
    tracks_ = std::move(moved);
  }
  topology_ = topology;
}

}  // namespace ibscope
