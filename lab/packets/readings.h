#pragma once

#include "fabric/counters/sweep.h"
#include "lab/packets/simulation.h"

namespace ibscope::packets {

// Whose PortXmitWait has only 32 bits. Nothing clears it.
enum class WaitCounters : uint8_t {
  kWideOnSwitches,  // HDR, with 64 bits on the switches. Half of the fabrics have 32 on their adapters.
  kNarrowEdr,       // Each counter is anywhere in its range, and a tenth are stuck already.
  kNarrowHdr,       // Each starts from 0, and a stall share of 14% fills it between two sweeps.
};

struct Readings {
  Sweep earlier;
  Sweep later;
  std::vector<size_t> link_of_port;  // For each port of the sweeps' topology.
};

// What two sweeps ten seconds apart would read, with noise: every port in use waits a little, readings are
// up to 1% early or late, and one in 500 is lost. Adapters give ticks of a length that is not told.
Readings take_readings(const Network& network, const std::vector<LinkRecord>& records, WaitCounters counters,
                       Dice& dice);

}  // namespace ibscope::packets
