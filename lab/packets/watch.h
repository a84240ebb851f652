#pragma once

#include "fabric/bursts/burst_report.h"
#include "lab/packets/readings.h"

namespace ibscope::packets {

// What the bursts collector would report of these suspects after one sweep, at its default pace. A watch that
// outlasts the measured slots goes through them again.
BurstReport watch_suspects(const std::vector<BurstSuspect>& suspects, const Readings& readings,
                           const std::vector<LinkRecord>& records, double seconds_per_slot);

}  // namespace ibscope::packets
