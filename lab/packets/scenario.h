#pragma once

#include "lab/packets/routes.h"
#include "lab/packets/workload.h"

namespace ibscope::packets {

struct Scenario {
  Network network;
  Routes routes = {};
  std::vector<Job> jobs = {};
  size_t buffer_packets = 16;  // At the far end of each link.
};

enum class Traffic : uint8_t {
  kSteady,  // No job pauses.
  kPaused,  // The jobs communicate for half or a fifth of the time.
};

enum class Size : uint8_t { kSmall, kLarge };

// A tree with one to four jobs, or up to twelve if it is large, and so many faults.
Scenario random_scenario(Dice& dice, Size size, Traffic traffic, size_t faults);

}  // namespace ibscope::packets
