// How victims are assigned to roots
//
// Congestion spreads against the traffic, so blame spreads upstream from the roots, along the shares of each
// feeder's wait. A port belongs to the root with the likeliest chain of shares. The surest evidence goes
// first:
//
//  1. The confirmed roots claim what they can reach.
//  2. Each cycle among the frozen ports that are left is a credit loop, and claims the ports behind it.
//  3. Each stall that is still left is followed along its greatest shares. The port where it starts becomes a
//     suspected root. If it leads out of view, the last stalled port becomes a root of unknown cause.
//  4. A wait of unknown length raises a suspected root only with more to go on: the port that it points to is
//     busy or degraded, or other counters support the estimate of the wait.

#include "fabric/congestion/blame.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include "fabric/congestion/causes.h"
#include "fabric/congestion/credit_loops.h"

namespace ibscope {
namespace {

constexpr size_t kNobody = SIZE_MAX;
// Of the share of a feeder's likeliest exit.
constexpr double kNearlyAsLikely = 0.5;
// This bounds the memory when all exits are alike.
constexpr size_t kMostLikelyExits = 8;
constexpr double kClaimAfterEachFeeder = 0.9;

class Blame {
 public:
  Blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, const WaitShares& shares,
        const CongestionThresholds& thresholds, std::vector<Root>& roots)
      : graph_(graph),
        pressures_(pressures),
        shares_(shares),
        thresholds_(thresholds),
        roots_(roots),
        held_by_(pressures.size()),
        root_at_(pressures.size(), kNobody),
        victim_of_(pressures.size(), kNobody),
        followed_from_(pressures.size(), kNobody),
        feeders_taken_(pressures.size()),
        unknown_root_before_(graph.topology().nodes().size(), kNobody) {
    for (size_t feeder = 0; feeder < shares.size(); ++feeder) {
      for (const WaitShare& share : shares[feeder]) {
        held_by_[share.exit].push_back({feeder, share.share});
      }
    }
  }

  void assign() {
    for (size_t root = 0; root < roots_.size(); ++root) {
      root_at_[roots_[root].port] = root;
      offer_feeders(roots_[root].port, root, 1, true);
    }
    spread();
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
    for (size_t port = 0; port < victim_of_.size(); ++port) {
      const size_t root = victim_of_[port];
      if (root != kNobody && roots_[root].port != port && pressures_[port].may_wait()) {
        roots_[root].victims.push_back({.port = port, .suspected = !pressures_[port].stalled()});
      }
    }
  }

 private:
  struct Hold {
    size_t feeder;
    double share;
  };
  struct Claim {
    double likelihood;
    size_t port;
    size_t root;
    size_t exit = kNobody;  // Only if it is the root itself.
    size_t taken = 0;       // The feeders that it had when the claim was made.

    auto operator<=>(const Claim&) const = default;
  };

  bool is_unexplained(size_t port) const {
    return victim_of_[port] == kNobody && (root_at_[port] == kNobody || !graph_.faces_end_node(port));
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

  void offer_feeders(size_t exit, size_t root, double likelihood, bool starts_here) {
    // A root that is also a victim keeps its own feeders.
    if (!starts_here && root_at_[exit] != kNobody && root_at_[exit] != root) {
      return;
    }
    for (const Hold& hold : held_by_[exit]) {
      if (victim_of_[hold.feeder] == kNobody) {
        claims_.push({likelihood * hold.share, hold.feeder, root, starts_here ? exit : kNobody});
      }
    }
  }

  void spread() {
    while (!claims_.empty()) {
      Claim claim = claims_.top();
      claims_.pop();
      if (victim_of_[claim.port] != kNobody) {
        continue;
      }
      // Equal roots on one switch share out its feeders: each one taken weakens a root's claim to the next.
      if (claim.exit != kNobody && claim.taken < feeders_taken_[claim.exit]) {
        claim.likelihood *= std::pow(kClaimAfterEachFeeder, feeders_taken_[claim.exit] - claim.taken);
        claim.taken = feeders_taken_[claim.exit];
        claims_.push(claim);
        continue;
      }
      if (claim.exit != kNobody) {
        ++feeders_taken_[claim.exit];
      }
      victim_of_[claim.port] = claim.root;
      offer_feeders(claim.port, claim.root, claim.likelihood, false);
    }
  }

  size_t add_root(Root root) {
    root_at_[root.port] = roots_.size();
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
      if (victim_of_[port] != kNobody) {
        continue;
      }
      victim_of_[port] = root;
      offer_feeders(port, root, 1, false);
      for (const size_t feeder : graph_.feeders(graph_.topology().node_index_of(port))) {
        if (graph_.on_switch(port) && pressures_[feeder].frozen() && !graph_.turns_back(feeder, port)) {
          pending.push_back(feeder);
        }
      }
    }
    spread();
  }

  void add_suspected_root(Root root) {
    root.suspected = true;
    find_cause(graph_, pressures_, thresholds_, root);
    const size_t port = root.port;
    offer_feeders(port, add_root(std::move(root)), 1, true);
    spread();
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
    // An end node that takes in nearly all that its link carries is not slow, even if the port waits a
    // little.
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
    if (root_at_[port] != kNobody) {
      claims_.push({1, port, root_at_[port]});
    } else {
      if (root == kNobody) {
        const Evidence evidence = describe_blind_spot(port);
        // A lost reading hides a port for two intervals, which is long enough to pass the tracker.
        const bool passing =
            !evidence.blind_ports.empty() &&
            std::all_of(evidence.blind_ports.begin(), evidence.blind_ports.end(),
                        [this](size_t exit) { return pressures_[exit].waiting == Waiting::kUnread; });
        root = add_root({.port = port, .cause = Cause::kUnknown, .suspected = passing, .evidence = evidence});
      }
      claims_.push({1, port, root});
    }
    spread();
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
  std::vector<std::vector<Hold>> held_by_;  // By exit: the feeders for which it is among the likeliest.
  std::priority_queue<Claim> claims_;
  // By port. The first two hold indices into roots_.
  std::vector<size_t> root_at_;
  std::vector<size_t> victim_of_;
  std::vector<size_t> followed_from_;
  std::vector<size_t> feeders_taken_;
  std::vector<size_t> unknown_root_before_;  // By node.
};

}  // namespace

void keep_likely_shares(const std::vector<FeederWait>& waits, WaitShares& shares) {
  for (const FeederWait& wait : waits) {
    const auto first = wait.shares.begin();
    const auto last = first + static_cast<std::ptrdiff_t>(std::min(wait.shares.size(), kMostLikelyExits));
    shares[wait.feeder].assign(first, std::find_if(first, last, [&](const WaitShare& share) {
                                 return share.share < kNearlyAsLikely * first->share;
                               }));
  }
}

void assign_blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, const WaitShares& shares,
                  const CongestionThresholds& thresholds, std::vector<Root>& roots) {
  Blame(graph, pressures, shares, thresholds, roots).assign();
}

}  // namespace ibscope
