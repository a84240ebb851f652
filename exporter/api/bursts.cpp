#include <algorithm>

#include "exporter/api/answers.h"
#include "exporter/api/parameters.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

// A watch may be older than the topology, so whatever has gone since is left out.
struct BurstsAnswer {
  const View& view;
  const AnalysedTopology& fabric;
  std::shared_ptr<const BurstReport> report;
  std::set<Guid> guids;

  void operator()(JsonWriter& json) const {
    json.field("suspect_count", view.congestion->burst_suspects.size());
    json.key("switches").array(report->switches, [&](const SwitchBursts& bursts) {
      write_node(json, bursts.node, [&] { write_watch(json, bursts); });
    });
    json.key("slow_nodes").array(report->slow_nodes, [&](Guid guid) { write_node(json, guid, [] {}); });
  }

  void write_node(JsonWriter& json, Guid guid, const std::function<void()>& write_more) const {
    const std::optional<size_t> node = fabric.topology->find_node(guid);
    if (node && (guids.empty() || guids.contains(guid))) {
      json.object([&, index = *node] {
        write_node_fields(json, fabric, index);
        write_more();
      });
    }
  }

  void write_watch(JsonWriter& json, const SwitchBursts& bursts) const {
    json.field("age_seconds", to_seconds(std::max(Duration::zero(), view.now - bursts.time)));
    json.field("slow_refresh",
               std::count(bursts.slow_nodes.begin(), bursts.slow_nodes.end(), bursts.node) > 0);
    json.key("ports").array(bursts.ports, [&](const PortPeaks& peaks) { write_peaks(json, peaks); });
    json.key("coincidences").array(bursts.coincidences, [&](const Coincidence& one) {
      write_coincidence(json, one);
    });
  }

  void write_peaks(JsonWriter& json, const PortPeaks& peaks) const {
    const std::optional<size_t> found = fabric.topology->find_port(peaks.port);
    if (!found) {
      return;
    }
    json.object([&, port = *found] {
      write_end_fields(json, fabric, port);
      write_peer(json, fabric, port);
      json.field("role", peaks.is_exit ? "exit" : "feeder");
      json.field("resolution_seconds", peaks.seconds_between_readings);
      json.field("utilisation_ratio", peaks.utilisation);
      json.field("peak_utilisation_ratio", peaks.peak_utilisation);
      json.field("full_ratio", peaks.full_share);
      json.field("stall_ratio", peaks.stall_share);
      json.field("peak_stall_ratio", peaks.peak_stall_share);
    });
  }

  void write_coincidence(JsonWriter& json, const Coincidence& coincidence) const {
    const std::optional<size_t> feeder = fabric.topology->find_port(coincidence.feeder);
    const std::optional<size_t> exit = fabric.topology->find_port(coincidence.exit);
    if (!feeder || !exit) {
      return;
    }
    json.object([&, from = *feeder, to = *exit] {
      json.key("feeder").object([&] { write_end_fields(json, fabric, from); });
      json.key("exit").object([&] { write_end_fields(json, fabric, to); });
      json.field("utilisation_ratio", coincidence.utilisation);
      json.field("full_ratio", coincidence.full_share);
      json.field("stall_ratio", coincidence.stall_share);
    });
  }
};

}  // namespace

Answer answer_bursts(const View& view, const http::NamedValues& query) {
  std::set<Guid> guids = Parameters(query, {"guid"}).guids("guid");
  std::shared_ptr<const BurstReport> report = view.results.find<BurstReport>();
  if (!view.congestion && view.status_of("bursts") != nullptr) {
    throw Unavailable(view.why_missing("congestion"));
  }
  if (!view.congestion || !report) {
    throw Unavailable(view.why_missing("bursts"));
  }
  return BurstsAnswer{view, *view.congestion->fabric, std::move(report), std::move(guids)};
}

}  // namespace ibscope::api
