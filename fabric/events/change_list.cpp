#include "fabric/events/change_list.h"

#include <algorithm>
#include <set>

#include "fabric/analysis/links.h"
#include "fabric/model/display_names.h"

namespace ibscope {

WallTime ChangeList::to_wall(TimePoint time) const {
  return wall_time_ - std::chrono::duration_cast<WallTime::duration>(now_ - time);
}

TimePoint ChangeList::to_steady(WallTime time) const {
  return now_ - std::chrono::duration_cast<Duration>(wall_time_ - time);
}

NotedEnd ChangeList::end(const AnalysedTopology& fabric, PortId id) {
  std::shared_ptr<const NotedNode>& noted = noted_nodes_[id.guid];
  if (noted) {
    return {noted, id.number};
  }
  NotedNode copy{.guid = id.guid, .display_name = format_guid(id.guid)};
  if (const std::optional<size_t> index = fabric.topology->find_node(id.guid)) {
    const Node& node = fabric.topology->nodes()[*index];
    copy = {.guid = node.guid,
            .kind = node.kind,
            .name = node.name,
            .display_name = node_words(node),
            .host = fabric.analysis.hosts[*index],
            .tier = tier_name(fabric.analysis.tiers[*index])};
  }
  noted = std::make_shared<const NotedNode>(std::move(copy));
  return {noted, id.number};
}

std::vector<NotedEnd> ChangeList::link_ends(const AnalysedTopology& fabric, size_t port) {
  const Port& near = fabric.topology->ports()[port];
  std::vector<NotedEnd> ends{end(fabric, near.id)};
  if (near.peer) {
    ends.push_back(end(fabric, *near.peer));
  }
  return ends;
}

Change ChangeList::make(Draft draft) {
  std::vector<std::string_view>& hosts = draft.more_hosts;
  for (const NotedEnd& noted : draft.ends) {
    hosts.emplace_back(noted.node->host);
  }
  std::erase(hosts, std::string_view());
  std::sort(hosts.begin(), hosts.end());
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return {.kind = draft.kind,
          .subject = draft.subject,
          .first = to_wall(draft.time),
          .last = to_wall(draft.time),
          .summary = std::move(draft.summary),
          .ends = std::move(draft.ends),
          .hosts = std::vector<std::string>(hosts.begin(), hosts.end()),
          .jobs = jobs_on(hosts, draft.time)};
}

Change& ChangeList::add_for_link(EventKind kind, const AnalysedTopology& fabric, size_t port, TimePoint time,
                                 std::string summary) {
  return add(
      make({kind, fabric.topology->ports()[port].id, time, std::move(summary), link_ends(fabric, port)}));
}

std::optional<NotedJobs> ChangeList::jobs_on(std::span<const std::string_view> hosts, TimePoint time) {
  const std::vector<const JobTable*> tables = jobs_.at(time);
  if (tables.empty()) {
    return std::nullopt;
  }
  NotedJobs found;
  std::set<std::string_view> ids;
  for (const JobTable* table : tables) {
    for (const Job* job : table->on_hosts(hosts)) {
      if (found.size() == Change::kMostJobs || !ids.insert(job->id).second) {
        continue;
      }
      std::shared_ptr<const JobCopy>& noted = noted_jobs_[job];
      if (!noted) {
        noted = std::make_shared<const JobCopy>(JobCopy::without_hosts(*job));
      }
      found.push_back(noted);
    }
  }
  return found;
}

size_t leading_end(const Topology& topology, size_t port) {
  const size_t peer = cabled_peer(topology, port).value_or(port);
  const bool is_switch = topology.node_of(port).is_switch();
  if (is_switch == topology.node_of(peer).is_switch()) {
    return std::min(port, peer);
  }
  return is_switch ? port : peer;
}

}  // namespace ibscope
