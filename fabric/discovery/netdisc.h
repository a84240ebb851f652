#pragma once

#include <array>

#include "fabric/discovery/raw_topology.h"
#include "fabric/mad/keys.h"

namespace ibscope {

// What to walk. It goes to the walker through a pipe as it is, so that the key is on no command line.
struct WalkOrder {
  std::array<char, 64> device{};
  Key m_key = {};
  int32_t port = 0;
  uint32_t timeout_ms = 0;
  uint32_t retries = 0;
  uint32_t smps_in_flight = 0;
};

// Walks with libibnetdisc in this process. Only the walker may call it. Throws Error.
RawTopology discover(WalkOrder order);

}  // namespace ibscope
