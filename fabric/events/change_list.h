#pragma once

#include <span>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/events/change.h"
#include "fabric/events/recent_jobs.h"

namespace ibscope {

// Gathers the changes of one run, and copies into them what they need of topologies and jobs.
class ChangeList {
 public:
  struct Draft {
    EventKind kind = EventKind::kLinkDown;
    PortId subject = {};
    TimePoint time = {};
    std::string summary = {};
    std::vector<NotedEnd> ends = {};
    std::vector<std::string_view> more_hosts = {};  // Those that it concerns besides the ends' own.
  };

  // Both times are the same moment. The jobs must outlive the list.
  ChangeList(const RecentJobs& jobs, TimePoint now, WallTime wall_time)
      : jobs_(jobs), now_(now), wall_time_(wall_time) {}

  WallTime to_wall(TimePoint time) const;
  TimePoint to_steady(WallTime time) const;

  // A node that `fabric` lacks goes by its GUID.
  NotedEnd end(const AnalysedTopology& fabric, PortId id);
  // Returns the port and its peer, if it has one.
  std::vector<NotedEnd> link_ends(const AnalysedTopology& fabric, size_t port);

  Change make(Draft draft);
  // The reference lasts until the next change is added.
  Change& add(Change change) { return changes_.emplace_back(std::move(change)); }
  Change& add_for_link(EventKind kind, const AnalysedTopology& fabric, size_t port, TimePoint time,
                       std::string summary);

  std::vector<Change> take() && { return std::move(changes_); }

 private:
  std::optional<NotedJobs> jobs_on(std::span<const std::string_view> hosts, TimePoint time);

  const RecentJobs& jobs_;
  const TimePoint now_;
  const WallTime wall_time_;
  std::vector<Change> changes_;
  // The changes of a run share their copies, since a switch or a job may be in thousands of them.
  std::map<Guid, std::shared_ptr<const NotedNode>> noted_nodes_;
  std::map<const Job*, std::shared_ptr<const JobCopy>> noted_jobs_;
};

// Returns the end that stands for the port's link: a switch's, which outlasts the adapter at the other.
size_t leading_end(const Topology& topology, size_t port);

}  // namespace ibscope
