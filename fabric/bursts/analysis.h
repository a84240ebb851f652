#pragma once

#include "fabric/bursts/burst_report.h"

namespace ibscope {

// Works out each port's peaks, and what each exit did while each feeder waited. A port is full while it uses
// the share `full` of its capacity. Bursts shorter than the time between readings are averaged out.
SwitchBursts analyse_burst(const BurstTrace& trace, double full = 0.85);

}  // namespace ibscope
