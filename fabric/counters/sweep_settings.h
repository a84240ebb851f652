#pragma once

#include "fabric/counters/wait_seconds.h"

namespace ibscope {

struct SweepSettings {
  TickOverrides ticks = {};
  unsigned clear_mads_per_second = 2000;
  bool switches_only = false;
};

}  // namespace ibscope
