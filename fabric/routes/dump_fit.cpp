#include "fabric/routes/dump_fit.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "fabric/analysis/links.h"
#include "fabric/model/display_names.h"
#include "fabric/routes/path.h"
#include "support/error.h"
#include "support/words.h"

namespace ibscope {
namespace {

bool has_any_route(const ForwardingTables& tables, Lid lid) {
  return std::any_of(tables.by_switch.begin(), tables.by_switch.end(), [lid](const auto& entry) {
    return entry.second->exit_for(lid).value_or(ForwardingTable::kNoRoute) != ForwardingTable::kNoRoute;
  });
}

// Whether the dump shows that this end did not have its LID. Without the GUIDs, the route from the end's own
// switch tells: a subnet manager has a LID delivered to nobody but its owner.
bool had_another_lid(const RouteDump& dump, const Topology& topology, const PathEnd& end) {
  const Guid guid = end.port ? topology.ports()[*end.port].port_guid : 0;
  if (const auto owner = dump.port_guids.find(end.lid); owner != dump.port_guids.end() && guid != 0) {
    return owner->second != guid;
  }
  const std::optional<size_t> peer = end.port ? live_peer(topology, *end.port) : std::nullopt;
  const size_t last = peer ? topology.node_index_of(*peer) : end.node;
  const Path path = trace_path(topology, dump.tables, {{.node = last}, end});
  return path.outcome == PathOutcome::kWrongNode ||
         (path.outcome == PathOutcome::kLinkDown && path.last_node == last);
}

struct DumpDifferences {
  std::vector<std::string> missing_switches;
  std::vector<std::string> foreign_switches;
  std::vector<std::string> other_lids;
  std::vector<std::string> unrouted;

  std::string words() const {
    std::vector<std::string> parts;
    const auto add = [&](const std::vector<std::string>& names, std::string_view before,
                         std::string_view noun, std::string_view after) {
      if (!names.empty()) {
        parts.push_back(
            fmt::format("{} {}{} ({})", before, count_of(names.size(), noun), after, first_few(names)));
      }
    };
    add(missing_switches, "it lacks", "switch", "");
    add(foreign_switches, "it has", "switch", " that the fabric lacks");
    add(other_lids, "it has other LIDs for", "node", "");
    add(unrouted, "it has no route at all to", "node", ", unreachable or absent when it was made");
    return fmt::format("{}", fmt::join(parts, "; "));
  }
};

}  // namespace

FittedDump fit_dump(const RouteDump& dump, const Topology& topology, std::string_view file_name) {
  FittedDump fitted{dump.tables, {}};
  DumpDifferences differences;
  for (const auto& [guid, table] : dump.tables.by_switch) {
    if (!topology.find_node(guid)) {
      differences.foreign_switches.push_back(format_guid(guid));
    }
  }
  if (differences.foreign_switches.size() == dump.tables.by_switch.size()) {
    throw Error(
        fmt::format("{}: the dump does not match the fabric, which has none of its switches", file_name));
  }
  std::vector<PathEnd> ends = destinations_of(topology);
  for (size_t index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    if (node.is_switch() && dump.tables.find(node.guid) != nullptr) {
      ends.push_back({.node = index, .lid = node.lid});
    } else if (node.is_switch() && node.presence == Presence::kSeen) {
      differences.missing_switches.push_back(node_words(node));
    }
  }
  std::set<size_t> named;
  for (const PathEnd& end : ends) {
    const bool routed = has_any_route(dump.tables, end.lid);
    if (!is_unicast(end.lid) || (routed && !had_another_lid(dump, topology, end))) {
      continue;
    }
    fitted.tables.outdated_lids.insert(end.lid);
    if (named.insert(end.node).second) {
      (routed ? differences.other_lids : differences.unrouted)
          .push_back(node_words(topology.nodes()[end.node]));
    }
  }
  fitted.mismatch = differences.words();
  return fitted;
}

}  // namespace ibscope
