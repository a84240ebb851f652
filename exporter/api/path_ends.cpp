#include "exporter/api/path_ends.h"

#include <fmt/core.h>

#include <algorithm>

#include "exporter/api/node_search.h"
#include "exporter/api/parameters.h"
#include "fabric/model/display_names.h"
#include "fabric/model/job_table.h"
#include "support/error.h"
#include "support/text.h"
#include "support/words.h"

namespace ibscope::api {
namespace {

// Enough for two hosts with 32 ports each.
constexpr size_t kMostPaths = 1024;

class EndFinder {
 public:
  EndFinder(const AnalysedTopology& fabric, std::string_view text)
      : fabric_(fabric), topology_(*fabric.topology), text_(trim(text)) {}

  std::vector<PathEnd> find() const {
    const std::optional<uint64_t> number = parse_decimal_or_hex(after_word(text_, "lid").value_or(text_));
    const std::optional<PathEnd> owner = find_typed_lid(topology_, text_);
    const std::optional<PathEnd> by_lid = owner && is_pollable(*owner) ? owner : std::nullopt;
    std::vector<Hit> hits = text_.empty() ? std::vector<Hit>() : search_nodes(fabric_, text_);
    std::sort(hits.begin(), hits.end());
    const std::vector<size_t> nodes = whole_matches(hits);
    if (by_lid && !nodes.empty() && nodes != std::vector{by_lid->node}) {
      throw Error(
          fmt::format("'{}' is both a name and a LID; give the node's GUID, or lid:{}", text_, by_lid->lid));
    }
    if (by_lid) {
      return {*by_lid};
    }
    if (nodes.empty()) {
      refuse_unknown(number && *number <= UINT16_MAX ? std::vector<Hit>() : hits);
    }
    if (nodes.size() > 1 &&
        !std::all_of(nodes.begin(), nodes.end(), [&](size_t node) { return is_host(node); })) {
      throw Error(fmt::format("'{}' is the name of {}: {}; give one's GUID or LID", text_,
                              count_of(nodes.size(), "node"), listed(nodes)));
    }
    std::vector<PathEnd> ends;
    for (const size_t node : nodes) {
      const std::vector<PathEnd> own = ends_of(node);
      ends.insert(ends.end(), own.begin(), own.end());
    }
    if (ends.empty()) {
      throw Error(fmt::format("'{}' has no port with an active link and a LID", text_));
    }
    return ends;
  }

 private:
  bool is_pollable(const PathEnd& end) const {
    return end.port ? topology_.is_pollable(*end.port)
                    : topology_.nodes()[end.node].presence != Presence::kLeft;
  }

  // A node that has left is still remembered, and must not stand in the way of its replacement.
  std::vector<size_t> whole_matches(const std::vector<Hit>& hits) const {
    std::vector<size_t> present;
    std::vector<size_t> left;
    for (const Hit& hit : hits) {
      if (hit.match == Match::kWhole) {
        (topology_.nodes()[hit.index].presence == Presence::kLeft ? left : present).push_back(hit.index);
      }
    }
    return present.empty() ? left : present;
  }

  bool is_host(size_t node) const { return SameHost()(fabric_.analysis.hosts[node], text_); }

  std::vector<PathEnd> ends_of(size_t index) const {
    const Node& node = topology_.nodes()[index];
    if (node.is_switch()) {
      const bool usable = is_unicast(node.lid) && node.presence != Presence::kLeft;
      return usable ? std::vector<PathEnd>{{.node = index, .lid = node.lid}} : std::vector<PathEnd>();
    }
    const std::span<const Port> ports = topology_.ports_of(index);
    const std::optional<Guid> guid = parse_typed_guid(text_);
    const bool one_port =
        std::any_of(ports.begin(), ports.end(), [&](const Port& port) { return port.port_guid == guid; });
    std::vector<PathEnd> ends;
    for (size_t port = topology_.first_port(index); port < topology_.first_port(index + 1); ++port) {
      const Port& found = topology_.ports()[port];
      if (is_in_service(found) && is_unicast(found.lid) && (!one_port || found.port_guid == guid)) {
        ends.push_back({index, port, found.lid});
      }
    }
    return ends;
  }

  std::string listed(const std::vector<size_t>& nodes) const {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const size_t node : nodes) {
      names.push_back(fmt::format("'{}'", node_words(topology_.nodes()[node])));
    }
    return first_few(names);
  }

  [[noreturn]] void refuse_unknown(const std::vector<Hit>& hits) const {
    std::vector<size_t> similar(hits.size());
    std::transform(hits.begin(), hits.end(), similar.begin(), [](const Hit& hit) { return hit.index; });
    throw Error(fmt::format("no host, node, GUID or LID in the fabric is '{}'{}", text_,
                            similar.empty() ? "" : "; it is a part of " + listed(similar)));
  }

  const AnalysedTopology& fabric_;
  const Topology& topology_;
  const std::string text_;
};

}  // namespace

std::vector<PathRequest> find_path_ends(const AnalysedTopology& fabric, std::string_view from,
                                        std::string_view to) {
  const std::vector<PathEnd> sources = EndFinder(fabric, from).find();
  const std::vector<PathEnd> destinations = EndFinder(fabric, to).find();
  if (sources.size() * destinations.size() > kMostPaths) {
    throw Error(fmt::format("{} and {} make more than {}; name one adapter",
                            count_of(sources.size(), "source"), count_of(destinations.size(), "destination"),
                            count_of(kMostPaths, "path")));
  }
  std::vector<PathRequest> requests;
  for (const PathEnd& source : sources) {
    for (const PathEnd& destination : destinations) {
      if (source.node != destination.node || source.port != destination.port) {
        requests.push_back({source, destination});
      }
    }
  }
  if (requests.empty()) {
    throw Error(fmt::format("'{}' and '{}' are the same port", from, to));
  }
  // A packet stays in the plane that it starts in.
  const auto changes_plane = [&topology = *fabric.topology](const PathRequest& request) {
    const auto plane_of = [&](const PathEnd& end) { return end.port ? topology.plane_number(*end.port) : 0; };
    return plane_of(request.from) != 0 && plane_of(request.to) != 0 &&
           plane_of(request.from) != plane_of(request.to);
  };
  if (!std::all_of(requests.begin(), requests.end(), changes_plane)) {
    std::erase_if(requests, changes_plane);
  }
  return requests;
}

}  // namespace ibscope::api
