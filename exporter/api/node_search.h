#pragma once

#include <string>
#include <tuple>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/routes/path.h"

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

// Reads a GUID as the usual tools write it: also with colons, without 0x, or after ibnetdiscover's S-, H- or
// R-.
std::optional<Guid> parse_typed_guid(std::string text);

// Returns what follows the word, and any spaces or "#:=" after it. Returns nothing if the text starts
// otherwise.
std::optional<std::string_view> after_word(std::string_view text, std::string_view word);

// Reads "12", "0xc", "LID 12" or "lid:12", and returns the switch or the port that has this LID.
std::optional<PathEnd> find_typed_lid(const Topology& topology, std::string_view text);

// Returns the nodes that have the text in a name, description, host or GUID, in the order of the topology.
std::vector<Hit> search_nodes(const AnalysedTopology& fabric, const std::string& text);

}  // namespace ibscope::api
