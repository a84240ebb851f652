#pragma once

#include <vector>

#include "fabric/congestion/wait_shares.h"

namespace ibscope {

// By feeder: the exits that are nearly as likely to hold it up as the likeliest, which comes first.
using WaitShares = std::vector<std::vector<WaitShare>>;

// Adds a switch's waits to `shares`, which has an entry for each port.
void keep_likely_shares(const std::vector<FeederWait>& waits, WaitShares& shares);

// Makes each stalled port, and each port that may be waiting, the victim of at most one root. Waits that none
// of `roots` explains get new roots: a credit loop, a suspected root, or the last stalled port in view.
void assign_blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, const WaitShares& shares,
                  const CongestionThresholds& thresholds, std::vector<Root>& roots);

}  // namespace ibscope
