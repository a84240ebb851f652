#include "exporter/api/latest_fabric.h"

#include "support/error.h"

namespace ibscope::api {

const AnalysedTopology& latest_fabric(const View& view) {
  if (!view.sweep && !view.topology) {
    throw Unavailable(view.why_missing("topology"));
  }
  return view.topology ? *view.topology : *view.sweep->fabric;
}

std::optional<size_t> swept_port(const View& view, size_t port) {
  if (!view.sweep) {
    return std::nullopt;
  }
  return view.sweep->sweep->topology->same_port(*latest_fabric(view).topology, port);
}

const PortRates& current_rates(const View& view, size_t port) {
  static constexpr PortRates kUnknown{};
  const std::optional<size_t> swept = swept_port(view, port);
  if (!swept || !view.sweep->rates) {
    return kUnknown;
  }
  const Port& now = latest_fabric(view).topology->ports()[port];
  const Port& then = view.sweep->sweep->topology->ports()[*swept];
  const bool same_link =
      (now.link == LinkStatus::kDown) == (then.link == LinkStatus::kDown) && now.peer == then.peer;
  return same_link ? view.sweep->rates->ports[*swept] : kUnknown;
}

std::optional<bool> is_reachable(const View& view, size_t node) {
  if (!view.sweep) {
    return std::nullopt;
  }
  const Node& now = latest_fabric(view).topology->nodes()[node];
  const Sweep& sweep = *view.sweep->sweep;
  const std::optional<size_t> swept = sweep.topology->find_node(now.guid);
  const bool has_left = now.presence == Presence::kLeft;
  if (swept && has_left == (sweep.topology->nodes()[*swept].presence == Presence::kLeft)) {
    return sweep.reachable[*swept];
  }
  return has_left ? std::optional(false) : std::nullopt;
}

}  // namespace ibscope::api
