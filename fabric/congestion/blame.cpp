// How victims are assigned to roots
//
// The surest evidence goes first:
//
//  1. The confirmed roots claim what they can reach.
//  2. Each cycle among the frozen ports that are left is a credit loop, and claims the ports behind it.
//  3. Each stall that is still left is followed along its greatest shares. The port where it starts becomes a
//     suspected root. If it leads out of view, the last stalled port becomes a root of unknown cause.
//  4. A wait of unknown length raises a suspected root only with more to go on: the port that it points to is
//     busy or degraded, or other counters support the estimate of the wait.

#include "fabric/congestion/blame.h"

#include <algorithm>
#include <tuple>

#include "fabric/congestion/causes.h"
#include "fabric/congestion/credit_loops.h"

namespace ibscope {
namespace {

constexpr size_t kNobody = SIZE_MAX;

class Blame {
 public:
  Blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, const WaitShares& shares,
        const CongestionThresholds& thresholds, std::vector<Root>& roots)
      : graph_(graph),
        pressures_(pressures),
        shares_(shares),
        thresholds_(thresholds),
        roots_(roots),
        claims_(shares),
        followed_from_(pressures.size(), kNobody),
        unknown_root_before_(graph.topology().nodes().size(), kNobody) {}

  void assign() {
    for (size_t root = 0; root < roots_.size(); ++root) {
      claims_.add_root(roots_[root].port, root);
    }
    claims_.spread();
    find_credit_loops(
        graph_, pressures_, [this](size_t port) { return is_unexplained(port); },
        [this](std::vector<size_t> loop) { add_credit_loop(std::move(loop)); });
    for (const size_t port : waiting_ports()) {
      if (pressures_[port].stalled()) {
        explain_stall(port);
      } else if (is_unexplained(port)) {
        suspect_cause_of_ticks(port);
      }
    }
    for (size_t port = 0; port < pressures_.size(); ++port) {
      const std::optional<size_t> root = claims_.owner_of(port);
      if (root && roots_[*root].port != port && pressures_[port].may_wait()) {
        roots_[*root].victims.push_back({.port = port, .suspected = !pressures_[port].stalled()});
      }
    }
  }

 private:
  // A root between switches may itself wait for another.
  bool is_unexplained(size_t port) const {
    return !claims_.owner_of(port) && (!claims_.root_at(port) || !graph_.faces_end_node(port));
  }

  // The measured stalls first, and among them those of switches, whose ports are the more useful to name.
  std::vector<size_t> waiting_ports() const {
    std::vector<size_t> ports;
    for (size_t port = 0; port < pressures_.size(); ++port) {
      if (pressures_[port].may_wait() && pressures_[port].carries_traffic()) {
        ports.push_back(port);
      }
    }
    const auto rank = [this](size_t port) {
      return std::tuple(pressures_[port].stalled(), graph_.on_switch(port), pressures_[port].longest_wait());
    };
    std::stable_sort(ports.begin(), ports.end(),
                     [&](size_t one, size_t other) { return rank(one) > rank(other); });
    return ports;
  }

  size_t add_root(Root root) {
    claims_.add_root(root.port, roots_.size());
    roots_.push_back(std::move(root));
    return roots_.size() - 1;
  }

  void add_credit_loop(std::vector<size_t> loop) {
    const size_t root =
        add_root({.port = loop.front(), .cause = Cause::kCreditLoop, .evidence = {.loop = loop}});
    // Whatever is frozen behind the loop belongs to it, even against the up/down rule.
    for (std::vector<size_t> pending = std::move(loop); !pending.empty();) {
      const size_t port = pending.back();
      pending.pop_back();
      if (claims_.owner_of(port)) {
        continue;
      }
      claims_.give(port, root);
      for (const size_t feeder : graph_.feeders(graph_.topology().node_index_of(port))) {
        if (graph_.on_switch(port) && pressures_[feeder].frozen() && !graph_.turns_back(feeder, port)) {
          pending.push_back(feeder);
        }
      }
    }
    claims_.spread();
  }

  void add_suspected_root(Root root) {
    root.suspected = true;
    find_cause(graph_, pressures_, thresholds_, root);
    add_root(std::move(root));
    claims_.spread();
  }

  void suspect_likeliest_exit(size_t feeder) {
    const WaitShare& likeliest = shares_[feeder].front();
    Root root{.port = likeliest.exit, .evidence = {.utilisation_in_bursts = likeliest.utilisation_in_bursts}};
    for (const WaitShare& share : shares_[feeder]) {
      if (share.exit != root.port) {
        root.evidence.rivals.push_back(share.exit);
      }
    }
    add_suspected_root(std::move(root));
  }

  bool wait_starts_at_next_switch(size_t feeder) const {
    const WaitShare& likeliest = shares_[feeder].front();
    const Pressure& exit = pressures_[likeliest.exit];
    return !exit.blind() && (!exit.stalled() || likeliest.starts_there >= 0.5);
  }

  void explain_stall(size_t start) {
    // An end node that takes in nearly all that its link carries is not slow.
    if (!is_unexplained(start) || (graph_.faces_end_node(start) && pressures_[start].busy)) {
      return;
    }
    size_t last_stalled = start;
    for (size_t port = start; !shares_[port].empty() && followed_from_[port] != start;) {
      followed_from_[port] = start;
      const size_t exit = shares_[port].front().exit;
      if (wait_starts_at_next_switch(port)) {
        suspect_likeliest_exit(port);
        return;
      }
      last_stalled = pressures_[exit].stalled() ? exit : last_stalled;
      port = exit;
    }
    add_unknown_root(last_stalled);
  }

  // Stalls that end before the same switch share one root.
  void add_unknown_root(size_t port) {
    size_t& root = unknown_root_before_[graph_.next_node(port)];
    if (!claims_.root_at(port) && root == kNobody) {
      const Evidence evidence = describe_blind_spot(port);
      // A lost reading hides a port for two intervals, which is long enough to pass the tracker.
      const std::vector<size_t>& blind = evidence.blind_ports;
      const bool lost = !blind.empty() && std::all_of(blind.begin(), blind.end(), [this](size_t exit) {
        return pressures_[exit].waiting == Waiting::kUnread;
      });
      root = add_root({.port = port, .cause = Cause::kUnknown, .suspected = lost, .evidence = evidence});
    }
    claims_.give(port, claims_.root_at(port).value_or(root));
    claims_.spread();
  }

  Evidence describe_blind_spot(size_t port) const {
    Evidence evidence;
    if (graph_.faces_end_node(port)) {
      return evidence;
    }
    std::vector<size_t> exits = graph_.exits(graph_.next_node(port));
    evidence.next_switch_silent = std::all_of(exits.begin(), exits.end(), [this](size_t exit) {
      return pressures_[exit].waiting == Waiting::kUnread;
    });
    if (!evidence.next_switch_silent) {
      std::erase_if(exits,
                    [&](size_t exit) { return !pressures_[exit].blind() || !graph_.can_follow(port, exit); });
      evidence.blind_ports = std::move(exits);
    }
    return evidence;
  }

  void suspect_cause_of_ticks(size_t port) {
    if (graph_.on_switch(port) && graph_.faces_end_node(port) && pressures_[port].likely_stall_share) {
      add_suspected_root({.port = port});
    } else if (!shares_[port].empty() && wait_starts_at_next_switch(port)) {
      const size_t exit = shares_[port].front().exit;
      if (pressures_[exit].busy || graph_.degradation(exit) || pressures_[port].likely_stall_supported) {
        suspect_likeliest_exit(port);
      }
    }
  }

  const FlowGraph& graph_;
  const std::vector<Pressure>& pressures_;
  const WaitShares& shares_;
  const CongestionThresholds& thresholds_;
  std::vector<Root>& roots_;
  Claims claims_;
  std::vector<size_t> followed_from_;        // By port: the last stall that was followed through it.
  std::vector<size_t> unknown_root_before_;  // By node.
};

}  // namespace

void assign_blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, const WaitShares& shares,
                  const CongestionThresholds& thresholds, std::vector<Root>& roots) {
  Blame(graph, pressures, shares, thresholds, roots).assign();
}

}  // namespace ibscope
