#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "fabric/counters/group_totals.h"

namespace ibscope {

// How busy and how stalled a host was. For a job, each value is that of its worst host.
struct HostLoad {
  std::optional<double> capacity_bytes_per_second;  // Over all of the host's ports.
  std::optional<double> transmit_utilisation;
  std::optional<double> receive_utilisation;
  std::optional<double> transmit_stall;  // Of the host's worst port.
  std::optional<double> receive_stall;   // Of the worst port that faces the host.
};

// The keys last as long as the topology and the jobs that they were taken from.
struct HostLoads {
  std::map<std::string_view, HostLoad> hosts;
  std::map<std::string_view, HostLoad> jobs;
};

// Finds each host's and each job's load over the last two minutes, the window of the recording rules.
//
// A counter cannot give this: adding up the worst port of each sweep comes to more than any one port waited.
// So some earlier readings of the hosts' links are kept, and each port is compared with its oldest.
class RecentLoad {
 public:
  // A job's window begins no earlier than its entry in `totals`. `jobs` may be null.
  HostLoads add(const AnalysedTopology& fabric, const Sweep& sweep, const JobTable* jobs,
                const GroupTotals::ByName& totals);

 private:
  // Bytes sent, bytes received and seconds waited, or their rates. NaN if unknown.
  using Amounts = std::array<double, 3>;
  struct Readings {
    TimePoint time;
    std::vector<std::pair<PortId, Amounts>> ports;  // Sorted.
  };

  static Amounts amounts_of(const PortSample& sample);
  Amounts rates_since(TimePoint since, const Sweep& sweep, size_t port) const;
  HostLoad load_since(TimePoint since, const Sweep& sweep, const std::vector<size_t>& ports) const;
  void keep_readings(const AnalysedTopology& fabric, const Sweep& sweep);

  std::deque<Readings> kept_;  // Oldest first. The last is always the previous sweep's.
};

}  // namespace ibscope
