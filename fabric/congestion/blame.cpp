// How victims are assigned to roots
//
// Congestion spreads against the traffic: a blocked port of a switch (an exit) holds back the ports that send
// into that switch (its feeders). So blame spreads upstream from the roots a hop at a time, and a port
// belongs to the first root that reaches it. Blame::assign() makes several passes, the surest evidence first,
// so that a stuck counter cannot draw a stall away from a confirmed root:
//
//  1. Confirmed roots claim stalled ports, but a frozen port (stalled, and moving almost no data) only
//     through a frozen exit.
//  2. Each cycle among the unclaimed frozen ports becomes a new root, a credit loop.
//  3. The roots of 1 and 2 claim all other stalled ports that they can reach.
//  4. Suspected roots claim the end nodes that feed them directly and whose waits are of unknown length.
//  5. The roots of 1 and 2 also spread through ports whose waits are of unknown length.
//  6. Each stall that is still unexplained is followed downstream. The last stalled port becomes a root of
//     unknown cause, and claims the ports behind it.
//  7. Suspected roots claim whatever else they can reach.

#include "fabric/congestion/blame.h"

#include <algorithm>

namespace ibscope {
namespace {

constexpr size_t kNobody = SIZE_MAX;

class Blame {
 public:
  Blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, std::vector<Root>& roots)
      : graph_(graph), pressures_(pressures), roots_(roots), root_of_(pressures.size(), kNobody) {}

  void assign() {
    std::vector<size_t> suspected;
    std::vector<size_t> confirmed;
    for (size_t root = 0; root < roots_.size(); ++root) {
      root_of_[roots_[root].port] = root;
      (roots_[root].suspected ? suspected : confirmed).push_back(roots_[root].port);
    }
    confirmed = spread(confirmed, &Blame::is_stalled_alike);
    const std::vector<size_t> loops = claim_credit_loops();
    confirmed.insert(confirmed.end(), loops.begin(), loops.end());
    confirmed = spread(confirmed, &Blame::is_stalled);
    spread(suspected, &Blame::is_direct_suspect);
    spread(confirmed, &Blame::may_wait);
    spread(claim_unknown_ends(), &Blame::may_wait);
    spread(suspected, &Blame::may_wait);

    for (size_t port = 0; port < root_of_.size(); ++port) {
      // A stuck counter on an idle port says nothing.
      if (root_of_[port] != kNobody && roots_[root_of_[port]].port != port &&
          pressures_[port].carries_traffic()) {
        roots_[root_of_[port]].victims.push_back({.port = port, .suspected = !pressures_[port].stalled()});
      }
    }
  }

 private:
  using Rule = bool (Blame::*)(size_t feeder, size_t exit) const;

  bool is_stalled(size_t feeder, size_t exit) const {
    return pressures_[feeder].stalled() && graph_.can_follow(feeder, exit);
  }
  bool may_wait(size_t feeder, size_t exit) const {
    return pressures_[feeder].may_wait() && graph_.can_follow(feeder, exit);
  }
  bool is_direct_suspect(size_t feeder, size_t exit) const {
    return !graph_.on_switch(feeder) && !pressures_[feeder].stalled() && may_wait(feeder, exit);
  }
  // This ignores the up/down rule of can_follow(): a tree has a credit loop only if some route breaks it.
  bool is_deadlocked(size_t feeder, size_t exit) const {
    return is_frozen(feeder) && !graph_.turns_back(feeder, exit);
  }
  bool is_frozen(size_t port) const { return pressures_[port].frozen(); }
  // An exit that moves data gives each feeder its turn, so only a frozen exit may claim a frozen feeder here.
  bool is_stalled_alike(size_t feeder, size_t exit) const {
    return is_stalled(feeder, exit) && (!is_frozen(feeder) || is_frozen(exit));
  }
  bool is_unexplained(size_t port) const {
    // An end node that takes in nearly all that its link carries is not slow, even if the port waits a
    // little.
    return pressures_[port].stalled() && root_of_[port] == kNobody &&
           !(pressures_[port].busy && graph_.faces_end_node(port));
  }

  // Claims the feeders that `rule` allows, a hop at a time from the ports in `wave`, so that each goes to the
  // nearest root. Returns `wave` and all the ports claimed.
  std::vector<size_t> spread(std::vector<size_t> wave, Rule rule) {
    const Topology& topology = graph_.topology();
    std::vector<size_t> reached;
    while (!wave.empty()) {
      reached.insert(reached.end(), wave.begin(), wave.end());
      std::sort(wave.begin(), wave.end());
      std::vector<size_t> next;
      for (auto first = wave.begin(); first != wave.end();) {
        const size_t node = topology.node_index_of(*first);
        const auto last = std::lower_bound(first, wave.end(), topology.first_port(node + 1));
        if (topology.nodes()[node].is_switch()) {
          share_feeders(node, {first, last}, rule, next);
        }
        first = last;
      }
      wave = std::move(next);
    }
    return reached;
  }

  // Divides a switch's unclaimed feeders among `exits`. What a switch receives it also sends, so each feeder,
  // the largest first, goes to the exit that has the most traffic still unaccounted for.
  void share_feeders(size_t node, std::span<const size_t> exits, Rule rule, std::vector<size_t>& claimed) {
    const auto bytes = [this](size_t port) { return pressures_[port].bytes_per_second.value_or(0); };
    std::vector<double> unaccounted(exits.size());
    std::transform(exits.begin(), exits.end(), unaccounted.begin(), bytes);
    std::vector<size_t> feeders = graph_.feeders(node);
    std::erase_if(feeders,
                  [this](size_t port) { return root_of_[port] != kNobody || !pressures_[port].may_wait(); });
    std::stable_sort(feeders.begin(), feeders.end(),
                     [&](size_t one, size_t other) { return bytes(one) > bytes(other); });
    for (const size_t feeder : feeders) {
      size_t best = kNobody;
      for (size_t exit = 0; exit < exits.size(); ++exit) {
        if ((best == kNobody || unaccounted[exit] > unaccounted[best]) &&
            (this->*rule)(feeder, exits[exit])) {
          best = exit;
        }
      }
      if (best != kNobody) {
        unaccounted[best] -= bytes(feeder);
        root_of_[feeder] = root_of_[exits[best]];
        claimed.push_back(feeder);
      }
    }
  }

  Root& add_root(size_t port, Cause cause) {
    root_of_[port] = roots_.size();
    return roots_.emplace_back(Root{.port = port, .cause = cause});
  }

  // Returns the first exit of the next switch that has an unexplained stall and is `wanted`.
  template <typename Wanted>
  std::optional<size_t> find_next(size_t port, Wanted wanted) const {
    if (!graph_.faces_end_node(port)) {
      const size_t node = graph_.next_node(port);
      const Topology& topology = graph_.topology();
      for (size_t exit = topology.first_port(node); exit < topology.first_port(node + 1); ++exit) {
        if (is_unexplained(exit) && wanted(exit)) {
          return exit;
        }
      }
    }
    return std::nullopt;
  }

  // Finds credit loops by a depth-first search over the frozen ports, and adds a root for each. Returns the
  // ports that the loops hold up.
  std::vector<size_t> claim_credit_loops() {
    enum class Visit : uint8_t { kNotYet, kOnPath, kDone };
    std::vector<Visit> visits(root_of_.size(), Visit::kNotYet);
    std::vector<size_t> claimed;
    for (size_t start = 0; start < visits.size(); ++start) {
      std::vector<size_t> path;
      if (is_unexplained(start) && is_frozen(start) && visits[start] == Visit::kNotYet) {
        path.push_back(start);
      }
      while (!path.empty()) {
        const size_t port = path.back();
        visits[port] = Visit::kOnPath;
        const std::optional<size_t> next = find_next(port, [&](size_t exit) {
          return visits[exit] != Visit::kDone && is_frozen(exit) && !graph_.turns_back(port, exit);
        });
        if (!next) {
          visits[port] = Visit::kDone;
          path.pop_back();
        } else if (visits[*next] == Visit::kNotYet) {
          path.push_back(*next);
        } else {
          std::vector<size_t> loop(std::find(path.begin(), path.end(), *next), path.end());
          // The loop's root is its lowest port, so that it is the same in every sweep.
          std::rotate(loop.begin(), std::min_element(loop.begin(), loop.end()), loop.end());
          add_root(loop.front(), Cause::kCreditLoop).evidence.loop = loop;
          const std::vector<size_t> held = spread({loop.front()}, &Blame::is_deadlocked);
          claimed.insert(claimed.end(), held.begin(), held.end());
          path.clear();
        }
      }
    }
    return claimed;
  }

  // Adds a root of unknown cause where a chain of unexplained stalls ends. Ends that send to the same switch
  // share one root. Returns the ports claimed.
  std::vector<size_t> claim_unknown_ends() {
    std::vector<size_t> ends;
    std::vector<size_t> root_at_node(graph_.topology().nodes().size(), kNobody);
    for (size_t port = 0; port < root_of_.size(); ++port) {
      if (!is_unexplained(port) ||
          find_next(port, [&](size_t exit) { return graph_.can_follow(port, exit); })) {
        continue;
      }
      ends.push_back(port);
    }
    // Prefer a switch's port as the root: it is the more useful name, and its counter is the better evidence.
    std::stable_partition(ends.begin(), ends.end(), [this](size_t port) { return graph_.on_switch(port); });
    for (const size_t port : ends) {
      size_t& root = root_at_node[graph_.next_node(port)];
      if (root == kNobody) {
        root = roots_.size();
        describe_blind_spot(add_root(port, Cause::kUnknown));
      }
      root_of_[port] = root;
    }
    std::vector<size_t> claimed = spread(ends, &Blame::is_stalled);
    // Any stalls that are left form cycles that still move data, so they have no last port.
    for (size_t port = 0; port < root_of_.size(); ++port) {
      if (is_unexplained(port)) {
        describe_blind_spot(add_root(port, Cause::kUnknown));
        const std::vector<size_t> held = spread({port}, &Blame::is_stalled);
        claimed.insert(claimed.end(), held.begin(), held.end());
      }
    }
    return claimed;
  }

  void describe_blind_spot(Root& root) const {
    if (graph_.faces_end_node(root.port)) {
      return;
    }
    const std::vector<size_t> exits = graph_.exits(graph_.next_node(root.port));
    root.evidence.next_switch_silent = std::all_of(exits.begin(), exits.end(), [this](size_t exit) {
      return pressures_[exit].waiting == Waiting::kUnread;
    });
    for (const size_t exit : exits) {
      const Waiting waiting = pressures_[exit].waiting;
      if (!root.evidence.next_switch_silent &&
          (waiting == Waiting::kUnread || waiting == Waiting::kPerhaps) &&
          graph_.can_follow(root.port, exit)) {
        root.evidence.blind_ports.push_back(exit);
      }
    }
  }

  const FlowGraph& graph_;
  const std::vector<Pressure>& pressures_;
  std::vector<Root>& roots_;
  std::vector<size_t> root_of_;  // For each port, an index into roots_.
};

}  // namespace

void assign_blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, std::vector<Root>& roots) {
  Blame(graph, pressures, roots).assign();
}

}  // namespace ibscope
