#pragma once

#include <cstdint>

#include "fabric/counters/rates.h"

// The ports at which congestion could go unseen. The checks, the API, the page and top all count these.
namespace ibscope {

// Why a port's stall is unknown.
enum class Unmeasured : uint8_t {
  kNo,           // It is known, or the port did not wait, or has no link.
  kNotPolled,    // Sweeps leave the port out on purpose.
  kStuck,        // PortXmitWait is at its maximum.
  kTickUnknown,  // It waits, for ticks of unknown length.
  kUncounted,    // The port gives its traffic, but no PortXmitWait.
  kUnread,       // One of the two sweeps did not read it, or its counters were cleared between them.
};

Unmeasured why_unmeasured(const Topology& topology, size_t port, const PortRates& rates);

}  // namespace ibscope
