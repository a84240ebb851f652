#include "collectors/bursts/metrics.h"

#include <cmath>
#include <set>

namespace ibscope::collectors {
namespace {

using metrics::Metric;
using metrics::Type;

constexpr Metric kBurstPeakUtilisation{"infiniband_burst_peak_utilisation_ratio", Type::kGauge,
                                       "The port's highest utilisation between two fast readings."};
constexpr Metric kBurstPeakStall{"infiniband_burst_peak_stall_ratio", Type::kGauge,
                                 "The port's highest stall share between two fast readings."};
constexpr Metric kBurstFull{"infiniband_burst_full_ratio", Type::kGauge,
                            "Share of the watch in which the port was full."};
constexpr Metric kBurstResolution{"infiniband_burst_resolution_seconds", Type::kGauge,
                                  "The usual time between two fast readings of the port."};
constexpr Metric kBurstExitUtilisation{"infiniband_burst_exit_utilisation_ratio", Type::kGauge,
                                       "This port's utilisation in the moments when that feeder waited."};
constexpr Metric kBurstExitFull{"infiniband_burst_exit_full_ratio", Type::kGauge,
                                "Share of that feeder's waits in which this port was full."};
constexpr Metric kBurstSlowRefresh{"infiniband_burst_slow_refresh", Type::kGauge,
                                   "1 if the node refreshes its counters too slowly for fast readings."};
constexpr Metric kBurstSuspects{"infiniband_burst_suspects", Type::kGauge,
                                "Switches at which stalls end without a plainly full port."};
constexpr Metric kBurstWatches{"infiniband_burst_watches_total", Type::kCounter,
                               "Watches of a switch, by outcome."};
constexpr Metric kBurstMads{"infiniband_burst_mads_total", Type::kCounter,
                            "PerfMgt MADs sent for fast readings."};

// Further digits are only the jitter of the readings.
double to_five_places(double value) {
  return std::round(value * 1e5) / 1e5;
}

void add_port_peaks(const PortPeaks& peaks, const metrics::Labels& labels, metrics::Snapshot& snapshot) {
  snapshot.add(kBurstPeakUtilisation, labels, to_five_places(peaks.peak_utilisation));
  if (peaks.peak_stall_share) {
    snapshot.add(kBurstPeakStall, labels, to_five_places(*peaks.peak_stall_share));
  }
  snapshot.add(kBurstFull, labels, to_five_places(peaks.full_share));
  snapshot.add(kBurstResolution, labels, to_five_places(peaks.seconds_between_readings));
}

void add_coincidence(const Coincidence& coincidence, const metrics::Labels& exit,
                     metrics::Snapshot& snapshot) {
  const metrics::Labels labels = exit.with({{"feeder_guid", format_guid(coincidence.feeder.guid)},
                                            {"feeder_port", std::to_string(coincidence.feeder.number)}});
  snapshot.add(kBurstExitUtilisation, labels, to_five_places(coincidence.utilisation));
  snapshot.add(kBurstExitFull, labels, to_five_places(coincidence.full_share));
}

}  // namespace

void add_burst_metrics(const BurstReport& report, size_t suspects, const Topology& topology,
                       const TopologyLabels& labels, metrics::Snapshot& snapshot) {
  // A port may be one switch's exit and the next one's feeder. The later watch counts.
  std::set<PortId> listed;
  for (const SwitchBursts& bursts : report.switches) {
    for (const PortPeaks& peaks : bursts.ports) {
      const std::optional<size_t> port = topology.find_port(peaks.port);
      if (port && listed.insert(peaks.port).second) {
        add_port_peaks(peaks, (*labels.ports)[*port], snapshot);
      }
    }
    for (const Coincidence& coincidence : bursts.coincidences) {
      const std::optional<size_t> exit = topology.find_port(coincidence.exit);
      if (exit && topology.find_port(coincidence.feeder)) {
        add_coincidence(coincidence, (*labels.ports)[*exit], snapshot);
      }
    }
  }
  for (const Guid guid : report.slow_nodes) {
    if (const std::optional<size_t> node = topology.find_node(guid)) {
      snapshot.add(kBurstSlowRefresh, (*labels.nodes)[*node], 1);
    }
  }
  snapshot.add(kBurstSuspects, {}, suspects);
}

void add_watch_totals(const WatchTotals& totals, metrics::Snapshot& snapshot) {
  for (size_t outcome = 0; outcome < totals.watches.size(); ++outcome) {
    snapshot.add(kBurstWatches, {{"outcome", kWatchOutcomeNames.at(outcome)}}, totals.watches.at(outcome));
  }
  snapshot.add(kBurstMads, {}, totals.mads);
}

}  // namespace ibscope::collectors
