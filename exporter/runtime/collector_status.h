#pragma once

#include <optional>
#include <string>

#include "support/clock.h"

namespace ibscope {

// How a collector that is on is faring.
struct CollectorStatus {
  std::string name;
  uint64_t runs = 0;
  bool fresh = false;                // It has results that are young enough for /metrics.
  std::optional<Duration> age = {};  // Since it last succeeded.
  std::string failure = {};          // Of its last run.
};

}  // namespace ibscope
