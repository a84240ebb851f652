#pragma once

#include <string>
#include <tuple>

#include "fabric/analysis/analysed_topology.h"

namespace ibscope::api {

// How well a text matches, the best first.
enum class Match : uint8_t { kWhole, kStart, kPart, kNone };

Match match_of(std::string_view text, std::string_view wanted);

struct Hit {
  Match match;
  std::string_view name;
  size_t index;

  // Of two names that match equally well, the shorter is closer to the search text, and sorts first.
  bool operator<(const Hit& other) const {
    return std::tuple(match, name.size(), name, index) <
           std::tuple(other.match, other.name.size(), other.name, other.index);
  }
};

// Reads a GUID as ibstat, sysfs or the subnet manager's log write it: also with colons, or without 0x.
std::optional<Guid> parse_typed_guid(std::string text);

// Returns the nodes that have the text in a name, description, host or GUID, in the order of the topology.
std::vector<Hit> search_nodes(const AnalysedTopology& fabric, const std::string& text);

}  // namespace ibscope::api
