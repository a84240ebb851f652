#pragma once

#include <array>

#include "fabric/discovery/raw_topology.h"
#include "fabric/mad/keys.h"

namespace ibscope {

// The parameters of a walk. They reach the walker process as raw bytes through a pipe, so that the key is on
// no command line.
struct WalkOrder {
  std::array<char, 64> device{};
  Key m_key = {};
  int32_t port = 0;
  uint32_t timeout_ms = 0;
  uint32_t retries = 0;
  uint32_t smps_in_flight = 0;
};

// Walks with libibnetdisc in this process. Only the walker process may call it. Throws Error.
RawTopology discover(WalkOrder order);

}  // namespace ibscope
