#include "exporter/api/answers.h"
#include "exporter/api/path_ends.h"
#include "exporter/api/port_list.h"
#include "fabric/routes/fabric_routes.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

struct PathAnswer {
  const View& view;
  const AnalysedTopology& fabric;
  const FabricRoutes& routes;
  std::vector<PathRequest> requests;
  std::shared_ptr<const PortList> ports;

  void operator()(JsonWriter& json) const {
    write_rate_times(json, view);
    json.key("tables").object([&] {
      json.field("source", routes.from_dump ? "dump" : "fabric");
      json.field("age_seconds", std::max(0.0, to_seconds(view.wall_time - routes.time)));
      json.field("mismatch", routes.dump_mismatch);
    });
    json.key("paths").array(requests, [&](const PathRequest& request) {
      json.object([&] { write_path(json, trace_path(*fabric.topology, routes.tables, request)); });
    });
  }

  void write_path(JsonWriter& json, const Path& path) const {
    json.key("from").object([&] { write_path_end(json, path.request.from); });
    json.key("to").object([&] { write_path_end(json, path.request.to); });
    json.field("outcome", to_string(path.outcome));
    json.field("problem", describe_break(*fabric.topology, path));
    json.field("adaptive_routing", path.adaptive);
    json.key("hops").array(path.hops, [&](size_t port) { json.object([&] { write_hop(json, port); }); });
  }

  void write_path_end(JsonWriter& json, const PathEnd& end) const {
    const Port* port = end.port ? &fabric.topology->ports()[*end.port] : nullptr;
    write_node_fields(json, fabric, end.node);
    json.field("port", port != nullptr ? std::optional(port->id.number) : std::nullopt);
    json.field("lid", end.lid);
    json.field("lid_count", port != nullptr ? 1U << port->lmc : 1U);
  }

  void write_hop(JsonWriter& json, size_t port) const {
    const std::optional<PortFacts> near = ports->facts(port);
    if (near) {
      write_port_fields(json, view, ports, port);
    } else {
      // A table may name a port that has never had a link.
      write_end_fields(json, fabric, port);
      write_peer(json, fabric, port);
      json.field("up", false);
    }
    write_error_totals(json.key("errors"), near ? &*near : nullptr);
    // Damage to what this port sends is counted at the other end.
    const std::optional<PortFacts> far = near && near->peer ? ports->facts(*near->peer) : std::nullopt;
    write_error_totals(json.key("peer_errors"), far ? &*far : nullptr);
    write_rising_errors(json.key("peer_rising_errors"), far ? &*far : nullptr);
  }
};

}  // namespace

Answer answer_path(const View& view, const http::NamedValues& query) {
  const Parameters parameters(query, {"from", "to"});
  const std::optional<std::string> from = parameters.text("from");
  const std::optional<std::string> to = parameters.text("to");
  if (!from || !to) {
    throw Error("from and to are both needed: each a host, a node's name, a GUID or a LID");
  }
  const AnalysedTopology& fabric = latest_fabric(view);
  std::vector<PathRequest> requests = find_path_ends(fabric, *from, *to);
  const std::shared_ptr<const FabricRoutes> routes = view.results.find<FabricRoutes>();
  if (!routes) {
    const bool off = view.status_of("routes") == nullptr;
    throw Unavailable(view.why_missing("routes") +
                      (off ? "; paths need the exporter's --collector.routes" : ""));
  }
  return PathAnswer{view, fabric, *routes, std::move(requests), list_fabric_ports(view)};
}

}  // namespace ibscope::api
