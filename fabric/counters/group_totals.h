#pragma once

#include <array>
#include <map>
#include <string>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/counters/sweep.h"
#include "fabric/model/job_table.h"

namespace ibscope {

inline constexpr std::array kSummedCounters{Counter::kXmitData, Counter::kRcvData, Counter::kXmitWait};

// What some ports counted together, in the order of kSummedCounters and in the hardware's units.
struct GroupCounts {
  // A tier of a large fabric passes 2^64 within a day.
  __extension__ using Count = unsigned __int128;

  std::array<Count, kSummedCounters.size()> counts = {};
  double seconds = 0;     // The time that the counts cover.
  CounterSet known = {};  // The counters that the last sweep read on at least one of the ports.
};

struct GroupTotal : GroupCounts {
  TimePoint first_sweep = {};
};

// Adds up what the ports of each switch, tier, host and job count, from 0 when the group is first seen.
//
// Only a rise between two sweeps in a row is added. So a port that joins, leaves, is cleared or goes unread
// moves no total, and what it counted meanwhile is missing.
class GroupTotals {
 public:
  using ByName = std::map<std::string, GroupTotal, std::less<>>;

  // `earlier` is null if the sweep before `later` failed, and `jobs` while the jobs are unknown.
  void add(const AnalysedTopology& fabric, const Sweep* earlier, const Sweep& later, const JobTable* jobs);

  const std::map<Guid, GroupTotal, std::less<>>& switches() const { return switches_; }
  const ByName& tiers() const { return tiers_; }
  const ByName& hosts() const { return hosts_; }
  // Only those with a host in the fabric. While the jobs are unknown, none has a known counter.
  const ByName& jobs() const { return jobs_; }

 private:
  std::map<Guid, GroupTotal, std::less<>> switches_;
  ByName tiers_;
  ByName hosts_;
  ByName jobs_;
};

}  // namespace ibscope
