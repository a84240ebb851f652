#include "lab/packets/watch.h"

#include "fabric/bursts/analysis.h"
#include "fabric/bursts/watch_pace.h"

namespace ibscope::packets {
namespace {

PortTrace trace_of(PortId port, const std::vector<Activity>& history, double seconds_per_slot, double first,
                   double round) {
  PortTrace trace{port};
  double sending = 0;
  double waiting = 0;
  size_t slot = 0;
  const auto rounds = static_cast<size_t>(to_seconds(WatchPace().duration) / round);
  while (trace.samples.size() < rounds) {
    const double time = first + round * static_cast<double>(trace.samples.size());
    for (; static_cast<double>(slot) * seconds_per_slot < time; ++slot) {
      sending += history[slot % history.size()] == Activity::kSending ? seconds_per_slot : 0;
      waiting += history[slot % history.size()] == Activity::kWaiting ? seconds_per_slot : 0;
    }
    trace.samples.push_back({.time = time, .sending = sending, .waiting = waiting});
  }
  return trace;
}

}  // namespace

BurstReport watch_suspects(const std::vector<BurstSuspect>& suspects, const Readings& readings,
                           const std::vector<LinkRecord>& records, double seconds_per_slot) {
  const WatchPace pace;
  BurstReport report;
  for (size_t rank = 0; rank < std::min<size_t>(suspects.size(), pace.switches_per_sweep); ++rank) {
    const BurstSuspect& suspect = suspects[rank];
    const size_t ports = suspect.feeders.size() + suspect.exits.size();
    const double gap = to_seconds(pace.time_between_mads(ports));
    BurstTrace trace{suspect.node};
    const auto read = [&](PortId port) {
      const size_t link = readings.link_of_port[readings.later.topology->find_port(port).value()];
      return trace_of(port, records[link].history, seconds_per_slot,
                      gap * static_cast<double>(trace.feeders.size() + trace.exits.size()),
                      gap * static_cast<double>(ports));
    };
    for (const PortId port : suspect.feeders) {
      trace.feeders.push_back(read(port));
    }
    for (const PortId port : suspect.exits) {
      trace.exits.push_back(read(port));
    }
    report.switches.push_back(analyse_burst(trace));
  }
  return report;
}

}  // namespace ibscope::packets
