// After each sweep
//
//  1. Puts the suspects in turn: the one that has gone unwatched longest first.
//  2. Watches them one after another, until the switches or the time allowed are used up. It leaves out the
//     ports that the sweep did not read, and the nodes that are slow or have been ignoring watches.
//  3. After each watch, BackgroundScan confirms by SMP who answered. What is left is analysed and kept for a
//     while, so that the diagnosis knows of more switches than one sweep has time for.

#include "fabric/bursts/burst_watcher.h"

#include <algorithm>

#include "fabric/bursts/analysis.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

// A result is dropped after the first sweep that finds it older than this.
constexpr Duration kLifeOfWatchResult = 20s;
constexpr Duration kPauseAfterSlowRefresh = 10min;
constexpr Duration kPauseAfterIgnoredWatch = 2min;
// A watch is shortened to fit between two sweeps, but not below this.
constexpr Duration kShortestWatch = 250ms;

WatchOutcome outcome_of_watch(const BurstTrace& trace, const SwitchBursts& bursts) {
  if (!bursts.coincidences.empty()) {
    return WatchOutcome::kResolved;
  }
  if (!bursts.slow_nodes.empty()) {
    return WatchOutcome::kSlowRefresh;
  }
  return trace.exits.empty() ? WatchOutcome::kUnanswered : WatchOutcome::kQuiet;
}

}  // namespace

BurstWatcher::BurstWatcher(FabricAccess& access, Clock& clock, const WatchPace& pace)
    : access_(access), clock_(clock), pace_(pace), scan_(clock, kPauseAfterIgnoredWatch) {
  // Half of an overall limit is left for the other collectors' work between sweeps.
  if (const unsigned limit = access.settings().mads_per_second; limit != 0) {
    pace_.mads_per_second = std::min(pace_.mads_per_second, (limit + 1) / 2);
  }
}

bool BurstWatcher::watch(const FabricCongestion& congestion, const AnalysedSweep& swept,
                         const Deadline& next_sweep) {
  ++run_;
  forget_the_old();
  if (congestion.burst_suspects.empty()) {
    return false;
  }
  const Topology& topology = *swept.sweep->topology;
  std::erase_if(last_run_watched_, [&](const auto& entry) { return !topology.find_node(entry.first); });
  const std::vector<Endpoint> endpoints = pollable_endpoints_of(topology);
  const Engines engines = access_.engines(access_.own_ports());
  const BackgroundScan::Scope scope{topology, swept.sweep.get(),
                                    access_.settings().allow_smps ? &engines.smp : nullptr, next_sweep};
  // The other half is for late replies and the SMPs, and keeps short intervals from making the load constant.
  const TimePoint end = clock_.now() + (next_sweep.time - clock_.now()) / 2;

  BackgroundScan::Result result;
  unsigned watched = 0;
  for (const BurstSuspect* suspect : in_turn(congestion.burst_suspects)) {
    WatchPace pace = pace_;
    pace.duration = std::min(pace.duration, end - clock_.now());
    if (watched == pace.switches_per_sweep || pace.duration < std::min(kShortestWatch, pace_.duration) ||
        !result.finished || result.lid_changed_hands) {
      break;
    }
    SwitchWatch watch(suspect->node,
                      {clock_, engines.perf, access_.settings().timeout, pace, next_sweep, load_});
    // A cable may join two ports of one switch.
    std::vector<PortId> feeders = suspect->feeders;
    std::erase_if(feeders, [&](PortId feeder) { return feeder.guid == suspect->node; });
    add_ports(feeders, swept, endpoints, watch);
    add_ports(suspect->exits, swept, endpoints, watch);
    if (!watch.is_worthwhile()) {
      continue;
    }
    ++watched;
    last_run_watched_[suspect->node] = run_;
    scan_.visit(watch.endpoints(), scope, watch, result);
    // The SMPs come out of the same budget.
    load_.next_mad = std::max(load_.next_mad, clock_.now()) +
                     Duration(1s) * std::ssize(watch.endpoints()) / pace.mads_per_second;
    conclude(watch.trace(), congestion.thresholds.busy);
  }
  return result.lid_changed_hands;
}

std::vector<const BurstSuspect*> BurstWatcher::in_turn(const std::vector<BurstSuspect>& suspects) const {
  std::multimap<uint64_t, const BurstSuspect*> by_last_watch;
  for (const BurstSuspect& suspect : suspects) {
    const auto found = last_run_watched_.find(suspect.node);
    const uint64_t last = found == last_run_watched_.end() ? 0 : found->second;
    // The worst goes first at least every other time, so that a long queue cannot let its result lapse.
    const bool jumps_queue = &suspect == &suspects.front() && last + 1 < run_;
    by_last_watch.emplace(jumps_queue ? 0 : last, &suspect);
  }
  std::vector<const BurstSuspect*> turns;
  turns.reserve(suspects.size());
  for (const auto& [last, suspect] : by_last_watch) {
    turns.push_back(suspect);
  }
  return turns;
}

void BurstWatcher::add_ports(const std::vector<PortId>& ids, const AnalysedSweep& swept,
                             const std::vector<Endpoint>& endpoints, SwitchWatch& watch) const {
  for (const PortId id : ids) {
    std::optional<WatchedPort> port = WatchedPort::plan(id, swept);
    if (!port || slow_until_.contains(id.guid)) {
      continue;
    }
    // A port that a sweep has read has an endpoint, whose id is its own or its switch's port 0.
    const Endpoint& endpoint = *std::prev(std::partition_point(
        endpoints.begin(), endpoints.end(), [&](const Endpoint& other) { return other.id <= id; }));
    if (scan_.is_due(endpoint)) {
      watch.add(endpoint, std::move(*port));
    }
  }
}

void BurstWatcher::conclude(const BurstTrace& trace, double full) {
  SwitchBursts bursts = analyse_burst(trace, full);
  bursts.time = clock_.now();
  const WatchOutcome outcome = outcome_of_watch(trace, bursts);
  ++watches_.at(static_cast<size_t>(outcome));
  for (const Guid node : bursts.slow_nodes) {
    slow_until_[node] = bursts.time + kPauseAfterSlowRefresh;
  }

  const auto earlier = std::find_if(results_.begin(), results_.end(),
                                    [&](const SwitchBursts& other) { return other.node == bursts.node; });
  if (earlier != results_.end()) {
    // A watch that fell in a pause of the traffic does not refute one that saw the waits.
    if (outcome == WatchOutcome::kQuiet && !earlier->coincidences.empty()) {
      return;
    }
    results_.erase(earlier);
  }
  if (outcome != WatchOutcome::kUnanswered) {
    results_.insert(results_.begin(), std::move(bursts));
    results_.resize(std::min<size_t>(results_.size(), WatchPace::kMostSwitches));
  }
}

void BurstWatcher::forget_the_old() {
  const TimePoint now = clock_.now();
  std::erase_if(slow_until_, [&](const auto& entry) { return entry.second <= now; });
  std::erase_if(results_, [&](const SwitchBursts& bursts) { return now - bursts.time > kLifeOfWatchResult; });
}

BurstReport BurstWatcher::report() const {
  BurstReport report{results_};
  for (const auto& [node, until] : slow_until_) {
    report.slow_nodes.push_back(node);
  }
  return report;
}

}  // namespace ibscope
