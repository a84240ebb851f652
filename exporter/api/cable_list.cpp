#include "exporter/api/cable_list.h"

#include "exporter/api/fields.h"
#include "exporter/api/parameters.h"
#include "fabric/analysis/links.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

std::shared_ptr<const FabricCables> current_cables(const View& view) {
  std::shared_ptr<const FabricCables> cables = view.results.find<FabricCables>();
  // An empty list would pass for a fabric without cables.
  if (!cables || cables->coverage.read == 0) {
    throw Unavailable(view.why_missing("cables"));
  }
  return cables;
}

}  // namespace

CableList::CableList(const View& view, const http::NamedValues& query)
    : cables(current_cables(view)), fabric(latest_fabric(view)) {
  const Parameters parameters(query, {"guid", "serial", "limit", "offset", "format"});
  parameters.choice("format", std::array<std::string_view, 2>{"json", "csv"});
  const std::set<Guid> guids = parameters.guids("guid");
  const std::optional<std::string> serial = parameters.text("serial");
  const size_t offset = parameters.number("offset").value_or(0);
  const size_t limit = parameters.number("limit").value_or(SIZE_MAX);
  const Topology& topology = *fabric.topology;
  for (size_t port = 0; port < topology.ports().size(); ++port) {
    const std::optional<size_t> peer = cabled_peer(topology, port);
    const auto rank = [&](size_t end) { return std::pair(!topology.node_of(end).is_switch(), end); };
    const auto at_either_end = [&](const auto& holds) { return holds(port) || (peer && holds(*peer)); };
    const auto is_of_node = [&](size_t end) {
      return guids.empty() || guids.contains(topology.node_of(end).guid);
    };
    const auto has_module = [&](size_t end) {
      return end_at(end) != nullptr &&
             (!serial || find_in_any_case(end_at(end)->module.serial, *serial) != std::string_view::npos);
    };
    if (rank(port) > rank(peer.value_or(port)) || !at_either_end(is_of_node) || !at_either_end(has_module)) {
      continue;
    }
    if (count++ >= offset && listed.size() < limit) {
      listed.push_back({port, peer});
    }
  }
}

}  // namespace ibscope::api
