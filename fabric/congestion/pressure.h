#pragma once

#include <vector>

#include "fabric/congestion/diagnosis.h"
#include "fabric/congestion/flow_graph.h"

namespace ibscope {

enum class Waiting : uint8_t {
  kNo,
  kUnread,
  kPerhaps,  // Its ticks rise or are stuck, and how long it waits is unknown.
  kStalled,
};

// A port's rates, held against the thresholds.
struct Pressure {
  Waiting waiting = Waiting::kUnread;
  bool busy = false;
  // As either end of the link counted it.
  std::optional<double> bytes_per_second = {};
  std::optional<double> utilisation = {};
  std::optional<double> stall_share = {};  // No more than the time in which it did not send.
  // For ticks of unknown length: the share if they are the longest that any device is known to have.
  double stall_share_at_most = 0;

  bool stalled() const { return waiting == Waiting::kStalled; }
  bool may_wait() const { return waiting >= Waiting::kPerhaps; }
  bool carries_traffic() const;
  // Never idle, as a port with a standing queue is.
  bool full() const;
  // Stalled, and moving almost no data.
  bool frozen() const;
};

// One for each port. Those without a working link count as unread.
std::vector<Pressure> read_pressures(const FlowGraph& graph, const FabricRates& rates,
                                     const CongestionThresholds& thresholds);

}  // namespace ibscope
