#include "exporter/api/node_search.h"

#include <algorithm>

#include "exporter/api/parameters.h"
#include "fabric/model/display_names.h"
#include "fabric/model/job_table.h"
#include "support/text.h"

namespace ibscope::api {
namespace {

// Shorter text is not matched against GUIDs: a few digits, such as a host's number, occur in many by chance.
constexpr size_t kShortestGuidPart = 5;

std::string guid_digits(std::string text) {
  if (text.size() > 2 && text[1] == '-' &&
      std::string_view("SHRshr").find(text[0]) != std::string_view::npos) {
    text.erase(0, 2);
  }
  std::erase(text, ':');
  return text;
}

class NodeSearch {
 public:
  NodeSearch(const AnalysedTopology& fabric, const std::string& text)
      : fabric_(fabric),
        text_(text),
        // In "node7.site mlx5_0", what follows the dot is more than a domain.
        host_(text.find(' ') == std::string::npos ? host_key(text) : ""),
        guid_part_(guid_digits(text)),
        guid_(parse_typed_guid(text)) {}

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
    if ((!host.empty() && host_key(host) == host_) || is_shown_as_typed(node)) {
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

  // The page shortens names, but keeps the brackets that tell namesakes apart.
  bool is_shown_as_typed(const Node& node) const {
    if (node.display_name.find('[') != std::string::npos && text_.ends_with(']')) {
      return text_.ends_with(node.display_name.substr(node.display_name.rfind('[')));
    }
    return match_of(node.display_name, text_) == Match::kWhole ||
           (node.is_switch() && match_of(without_switch_model(node.name), text_) == Match::kWhole);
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
  text = guid_digits(std::move(text));
  return parse_decimal_or_hex(find_in_any_case(text, "0x") == 0 ? text : "0x" + text);
}

std::optional<std::string_view> after_word(std::string_view text, std::string_view word) {
  const size_t rest = text.find_first_not_of(" #:=", word.size());
  if (find_in_any_case(text, word) != 0 || rest == word.size() || rest == std::string_view::npos) {
    return std::nullopt;
  }
  return text.substr(rest);
}

std::optional<PathEnd> find_typed_lid(const Topology& topology, std::string_view text) {
  const std::optional<uint64_t> lid = parse_decimal_or_hex(after_word(text, "lid").value_or(text));
  std::optional<PathEnd> last_owner;
  for (size_t index = 0; lid && index < topology.ports().size(); ++index) {
    const Port& port = topology.ports()[index];
    if (!is_unicast(port.lid) || *lid < port.lid || *lid >= port.lid + (1U << port.lmc)) {
      continue;
    }
    last_owner = PathEnd{topology.node_index_of(index),
                         topology.node_of(index).is_switch() ? std::nullopt : std::optional(index),
                         static_cast<Lid>(*lid)};
    // A log may name the LID of a port that has gone, which counts unless another has the LID now.
    if (topology.is_pollable(index)) {
      break;
    }
  }
  return last_owner;
}

std::vector<Hit> search_nodes(const AnalysedTopology& fabric, const std::string& text) {
  return NodeSearch(fabric, text).hits();
}

}  // namespace ibscope::api
