#pragma once

#include <optional>
#include <vector>

#include "fabric/model/identity.h"

// What fast readings of a few ports show. A switch's "exits" are its own ports, and its "feeders" are the
// ports that send to it.
namespace ibscope {

// A switch at which stalls end, though the means show no exit that is plainly full.
struct BurstSuspect {
  Guid node = 0;
  std::vector<PortId> feeders = {};  // The most stalled first.
  std::vector<PortId> exits = {};    // The likeliest first.
};

// One reading of a port. All three count seconds from the start of the watch.
struct BurstSample {
  double time = 0;
  double sending = 0;                  // Bytes sent, over the link's capacity.
  std::optional<double> waiting = {};  // Empty if PortXmitWait is stuck, or its tick is unknown.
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
};

struct SwitchBursts {
  Guid node = 0;
  // Empty if no feeder waited during the watch, or if the counters are refreshed too slowly to tell.
  std::vector<Coincidence> coincidences = {};
};

// The bursts collector's result.
struct BurstReport {
  std::vector<SwitchBursts> switches;
};

}  // namespace ibscope
