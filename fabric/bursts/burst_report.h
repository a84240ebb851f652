#pragma once

#include <optional>
#include <vector>

#include "fabric/model/identity.h"
#include "support/clock.h"

// What fast readings of a few ports show. A switch's "exits" are its own ports, and its "feeders" are the
// ports that send to it.
namespace ibscope {

// A switch at which stalls end, though the means show no exit that is plainly full.
struct BurstSuspect {
  Guid node = 0;
  std::vector<PortId> feeders = {};  // The most stalled first.
  std::vector<PortId> exits = {};    // The likeliest first.
};

// One reading of a port. The first three count seconds from the start of the watch. A count falls where
// its counter was cleared.
struct BurstSample {
  double time = 0;
  double sending = 0;                     // Bytes sent, over the link's capacity.
  std::optional<double> waiting = {};     // Empty if PortXmitWait is stuck, or its tick is unknown.
  std::optional<double> wait_ticks = {};  // In place of `waiting`, if only the tick is unknown.
  double time_error = 0;  // The reply was slow, so the true time may be this much before or after `time`.
};

struct PortTrace {
  PortId port;
  std::vector<BurstSample> samples = {};  // In order of time. Each port is read at times of its own.
};

struct BurstTrace {
  Guid node = 0;
  std::vector<PortTrace> feeders = {};
  std::vector<PortTrace> exits = {};
};

// What an exit did in the moments when a feeder waited: its means, weighted by the feeder's waits.
struct Coincidence {
  PortId feeder;
  PortId exit;
  double utilisation = 0;
  std::optional<double> stall_share = {};
  double full_share = 0;  // The share of the feeder's waits in which the exit was full.
};

// A port's load during a watch. A peak is the highest mean between two successive readings.
struct PortPeaks {
  PortId port;
  bool is_exit = false;
  double seconds_between_readings = 0;  // The median.
  double utilisation = 0;
  double peak_utilisation = 0;
  double full_share = 0;  // Of the time.
  std::optional<double> stall_share = {};
  std::optional<double> peak_stall_share = {};
};

struct SwitchBursts {
  Guid node = 0;
  // Empty if no feeder waited during the watch, or if the counters are refreshed too slowly to tell.
  std::vector<Coincidence> coincidences = {};
  // The feeders, then the exits. Leaves out the ports of slow nodes, and of nodes whose counters hardly
  // moved: those may be idle or slow.
  std::vector<PortPeaks> ports = {};
  std::vector<Guid> slow_nodes =
      {};               // The switch or its feeders' nodes, if they refresh counters too slowly.
  TimePoint time = {};  // When the watch ended.
};

// The bursts collector's result.
struct BurstReport {
  std::vector<SwitchBursts> switches;  // The latest watch first.
  std::vector<Guid> slow_nodes = {};   // Found by any recent watch, and left alone for now.
};

}  // namespace ibscope
