#include "exporter/api/port_search.h"

#include "exporter/api/latest_fabric.h"
#include "exporter/api/node_search.h"
#include "exporter/api/parameters.h"
#include "fabric/physical/fabric_cables.h"
#include "support/text.h"

namespace ibscope::api {
namespace {

// Parts "leaf-1 port 3", "leaf-1 panel 2/1", "leaf-1/3", "leaf-1:3" or ibnetdiscover's "S-…"[3].
std::optional<std::pair<std::string, std::string>> node_and_port(std::string text) {
  std::erase(text, '"');
  for (const std::string_view word : {" port ", " panel "}) {
    if (const size_t place = find_in_any_case(text, word); place != std::string_view::npos) {
      return std::pair(text.substr(0, place), text.substr(place + word.size()));
    }
  }
  if (text.ends_with(']')) {
    text.pop_back();
  }
  const size_t place = text.find_last_of("[/:");
  if (place == std::string::npos || place == 0) {
    return std::nullopt;
  }
  return std::pair(text.substr(0, place), text.substr(place + 1));
}

void add_by_number(const AnalysedTopology& fabric, const FabricCables* cables, const std::string& text,
                   std::vector<PortHit>& found) {
  const auto parts = node_and_port(text);
  if (!parts || trim(parts->first).empty()) {
    return;
  }
  const Topology& topology = *fabric.topology;
  const std::string_view wanted = trim(parts->second);
  for (const Hit& hit : search_nodes(fabric, std::string(trim(parts->first)))) {
    for (size_t port = topology.first_port(hit.index);
         hit.match == Match::kWhole && port < topology.first_port(hit.index + 1); ++port) {
      const Port& candidate = topology.ports()[port];
      if (candidate.link != LinkStatus::kNone && !wanted.empty() &&
          (wanted == std::to_string(candidate.id.number) || wanted == panel_label(topology, port, cables))) {
        found.push_back({"number", hit.index, port});
      }
    }
  }
}

}  // namespace

std::vector<PortHit> search_ports(const View& view, const std::string& text) {
  const AnalysedTopology& fabric = latest_fabric(view);
  const Topology& topology = *fabric.topology;
  const auto cables = view.results.find<FabricCables>();
  std::vector<PortHit> found;
  if (const std::optional<PathEnd> owner = find_typed_lid(topology, text)) {
    found.push_back({"lid", owner->node, owner->port});
  }
  add_by_number(fabric, cables.get(), text, found);
  for (size_t port = 0; cables && port < topology.ports().size(); ++port) {
    const CableEnd* end = cables->find(topology.ports()[port].id);
    if (end != nullptr && match_of(end->module.serial, text) == Match::kWhole) {
      found.push_back({"serial", topology.node_index_of(port), port});
    }
  }
  return found;
}

}  // namespace ibscope::api
