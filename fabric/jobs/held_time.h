#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "fabric/jobs/harm.h"

namespace ibscope {

// Adds up, sweep by sweep, the time for which each running job is held up, and by which root.
//
// A job is held up for as long as its longest held port is. Several roots share that time in proportion to
// how long each holds the job up, so the parts add up to the whole.
class HeldTime {
 public:
  struct Part {
    double seconds = 0;
    TimePoint last_rise = {};
  };
  struct Account {
    double seconds = 0;
    std::map<PortId, Part> by_root = {};
  };
  // What did not fit in a list.
  struct Overflow {
    size_t entries = 0;  // In the last sweep.
    double seconds = 0;  // Since the start.
  };

  // Keeps at most `limit` jobs, and as many parts over all of them.
  explicit HeldTime(size_t limit) : limit_(limit) {}

  // Counts the `elapsed` time up to `now`, in which the rates were measured and the roots found.
  void add(const AnalysedTopology& fabric, const FabricRates& rates, const std::vector<Root>& roots,
           const JobTable& jobs, Duration elapsed, TimePoint now);
  // Drops the jobs that are not in the table.
  void forget_ended(const JobTable& jobs);

  // By job id. A job that was never held up is there with 0 if its adapters' waits are read and there is
  // room. One that was held up only for an unknown time is not.
  const std::map<std::string, Account, std::less<>>& accounts() const { return accounts_; }
  const Overflow& omitted_jobs() const { return omitted_jobs_; }
  const Overflow& omitted_parts() const { return omitted_parts_; }

 private:
  void charge(std::string_view job, double seconds, const std::map<PortId, double>& weights, TimePoint now);
  void make_room_for_parts(TimePoint now);
  void add_unheld(const AnalysedTopology& fabric, const FabricRates& rates, const JobTable& jobs);

  const size_t limit_;
  std::map<std::string, Account, std::less<>> accounts_;
  std::set<std::string, std::less<>> uncounted_;  // Jobs that were held up and have no account: 0 is wrong.
  size_t parts_ = 0;
  Overflow omitted_jobs_;
  Overflow omitted_parts_;
};

}  // namespace ibscope
