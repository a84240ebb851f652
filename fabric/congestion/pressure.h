#pragma once

#include <vector>

#include "fabric/congestion/diagnosis.h"
#include "fabric/congestion/flow_graph.h"

namespace ibscope {

// Utilisations from which a port carries traffic, and from which it sends practically all the time.
constexpr double kLeastTraffic = 0.01;
constexpr double kFullFrom = 0.97;
// Timeouts let a little through a deadlock.
constexpr double kFrozenBelow = 0.02;

// The longest tick of PortXmitWait that any device is known to have.
double longest_tick_seconds(LinkRate rate);

enum class Waiting : uint8_t {
  kNo,
  kUnread,
  kPerhaps,  // PortXmitWait rises fast or is stuck, but how long the port waits is unknown.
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
  // If the length of a tick is unknown: an estimate for an adapter, and an upper limit for a switch.
  std::optional<double> likely_stall_share = {};
  bool likely_stall_supported = false;     // As AdapterStall has it.
  bool waits_far_more_than_peers = false;  // Than the other adapters of its model.

  bool stalled() const { return waiting == Waiting::kStalled; }
  bool may_wait() const { return waiting >= Waiting::kPerhaps; }
  // Whether it may wait for long without our seeing it.
  bool blind() const { return waiting == Waiting::kUnread || waiting == Waiting::kPerhaps; }
  bool carries_traffic() const {
    return sending() >= kLeastTraffic || stalled() || (may_wait() && likely_stall_share);
  }
  // It carries traffic, and is not known to be free of stalls.
  bool may_be_held() const { return waiting != Waiting::kNo && carries_traffic(); }

  // For weighing ports against each other, these three count what is unknown as 0.
  double sending() const { return utilisation.value_or(0); }
  double bytes() const { return bytes_per_second.value_or(0); }
  // The share of the time in which it has packets queued: it then either sends or waits.
  double occupancy() const { return sending() + stall_share.value_or(0); }

  // Its stall share or, if that is unknown, the most that it is likely to be.
  double longest_wait() const;
  // Waiting nearly always, and moving almost no data.
  bool frozen() const;
};

// Returns one entry for each port. Ports without a working link are kUnread.
std::vector<Pressure> read_pressures(const FlowGraph& graph, const FabricRates& rates,
                                     const CongestionThresholds& thresholds);

}  // namespace ibscope
