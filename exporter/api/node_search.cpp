#include "exporter/api/node_search.h"

#include <algorithm>

#include "exporter/api/parameters.h"
#include "fabric/model/job_table.h"
#include "support/text.h"

namespace ibscope::api {
namespace {

// Shorter text is not matched against GUIDs: a few digits, such as a host's number, occur in many by chance.
constexpr size_t kShortestGuidPart = 5;

class NodeSearch {
 public:
  NodeSearch(const AnalysedTopology& fabric, const std::string& text)
      : fabric_(fabric),
        text_(text),
        // In "node7.site mlx5_0", what follows the dot is more than a domain.
        host_(text.find(' ') == std::string::npos ? host_key(text) : ""),
        guid_part_(text),
        guid_(parse_typed_guid(text)) {
    std::erase(guid_part_, ':');
  }

  std::vector<Hit> hits() const {
    std::vector<Hit> found;
    for (size_t node = 0; node < fabric_.topology->nodes().size(); ++node) {
      if (const Match match = match_node(node); match != Match::kNone) {
        found.push_back({match, fabric_.topology->nodes()[node].name, node});
      }
    }
    return found;
  }

 private:
  Match match_node(size_t index) const {
    const Node& node = fabric_.topology->nodes()[index];
    const std::string& host = fabric_.analysis.hosts[index];
    // Only a whole display name counts, or a search for a switch would find the adapters that are told by it.
    if ((!host.empty() && host_key(host) == host_) || match_of(node.display_name, text_) == Match::kWhole) {
      return Match::kWhole;
    }
    Match best = std::min({match_of(node.name, text_), match_of(node.description, text_),
                           match_of(host, text_), match_guid(node.guid)});
    if (!node.is_switch()) {
      for (const Port& port : fabric_.topology->ports_of(index)) {
        best = std::min(best, match_guid(port.port_guid));
      }
    }
    return best;
  }

  Match match_guid(Guid guid) const {
    if (!guid_ || guid == 0 || guid_part_.size() < kShortestGuidPart) {
      return Match::kNone;
    }
    return guid == *guid_ ? Match::kWhole : match_of(format_guid(guid), guid_part_);
  }

  const AnalysedTopology& fabric_;
  std::string text_;
  std::string host_;
  std::string guid_part_;
  std::optional<Guid> guid_;
};

}  // namespace

Match match_of(std::string_view text, std::string_view wanted) {
  const size_t place = find_in_any_case(text, wanted);
  if (place == std::string_view::npos) {
    return Match::kNone;
  }
  if (place > 0) {
    return Match::kPart;
  }
  return text.size() == wanted.size() ? Match::kWhole : Match::kStart;
}

std::optional<Guid> parse_typed_guid(std::string text) {
  std::erase(text, ':');
  return parse_decimal_or_hex(find_in_any_case(text, "0x") == 0 ? text : "0x" + text);
}

std::vector<Hit> search_nodes(const AnalysedTopology& fabric, const std::string& text) {
  return NodeSearch(fabric, text).hits();
}

}  // namespace ibscope::api
