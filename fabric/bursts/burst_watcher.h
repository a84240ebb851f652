#pragma once

#include <array>
#include <string_view>

#include "fabric/access.h"
#include "fabric/bursts/switch_watch.h"
#include "fabric/congestion/fabric_congestion.h"

namespace ibscope {

enum class WatchOutcome : uint8_t {
  kResolved,     // It has coincidences.
  kQuiet,        // No feeder was seen to wait while the switch's counters moved.
  kSlowRefresh,  // Of the switch, or of a feeder that left nothing to compare.
  kUnanswered,   // The switch stopped answering, or could not be shown to be the one that answered.
};

// In the order of WatchOutcome.
inline constexpr std::array<std::string_view, 4> kWatchOutcomeNames{"resolved", "quiet", "slow_refresh",
                                                                    "unanswered"};

struct WatchTotals {
  uint64_t mads = 0;
  std::array<uint64_t, kWatchOutcomeNames.size()> watches = {};
};

// Chooses which suspects to watch after each sweep, and remembers what the watches showed. Not thread-safe.
class BurstWatcher {
 public:
  BurstWatcher(FabricAccess& access, Clock& clock, const WatchPace& pace);

  // Watches for at most half of the time until `next_sweep`. Returns true if a LID has changed hands. Throws
  // Error if our own port or its device fails.
  bool watch(const FabricCongestion& congestion, const AnalysedSweep& swept, const Deadline& next_sweep);

  BurstReport report() const;
  // Call this when a sweep fails: the fabric may be different afterwards.
  void forget_results() { results_.clear(); }
  WatchTotals totals() const { return {load_.mads, watches_}; }

 private:
  std::vector<const BurstSuspect*> in_turn(const std::vector<BurstSuspect>& suspects) const;
  void add_ports(const std::vector<PortId>& ids, const AnalysedSweep& swept,
                 const std::vector<Endpoint>& endpoints, SwitchWatch& watch) const;
  void conclude(const BurstTrace& trace, double full);
  void forget_the_old();

  FabricAccess& access_;
  Clock& clock_;
  WatchPace pace_;
  BackgroundScan scan_;
  WatchLoad load_;
  decltype(WatchTotals::watches) watches_ = {};
  uint64_t run_ = 0;
  std::map<Guid, uint64_t> last_run_watched_;
  std::map<Guid, TimePoint> slow_until_;
  std::vector<SwitchBursts> results_;  // The latest first.
};

}  // namespace ibscope
