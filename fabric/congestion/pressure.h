#pragma once

#include <vector>

#include "fabric/congestion/diagnosis.h"
#include "fabric/congestion/flow_graph.h"

namespace ibscope {

// Utilisations from which a port carries traffic, and from which it sends practically all the time.
constexpr double kLeastTraffic = 0.01;
constexpr double kFullFrom = 0.97;

// The longest tick of PortXmitWait that any device is known to have.
double longest_tick_seconds(LinkRate rate);

enum class Waiting : uint8_t {
  kNo,
  kUnread,
  kPerhaps,  // PortXmitWait rises or is stuck, but how long the port waits is unknown.
  kStalled,
};

// A port's rates, compared with the thresholds.
struct Pressure {
  Waiting waiting = Waiting::kUnread;
  bool busy = false;
  // What the port sent, by its own counter or else by its peer's.
  std::optional<double> bytes_per_second = {};
  std::optional<double> utilisation = {};
  std::optional<double> stall_share = {};  // No more than the time in which it did not send.
  // If the length of a tick is unknown: the stall share with the longest tick that any device is known to
  // have.
  double stall_share_at_most = 0;

  bool stalled() const { return waiting == Waiting::kStalled; }
  bool may_wait() const { return waiting >= Waiting::kPerhaps; }
  bool carries_traffic() const;
  // Whether the port sends practically all the time, as one with a standing queue does.
  bool full() const;
  // Stalled, and moving almost no data.
  bool frozen() const;
};

// Returns one entry for each port. Ports without a working link are kUnread.
std::vector<Pressure> read_pressures(const FlowGraph& graph, const FabricRates& rates,
                                     const CongestionThresholds& thresholds);

}  // namespace ibscope
