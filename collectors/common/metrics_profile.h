#pragma once

#include <cstdint>

namespace ibscope::collectors {

// How many series a port has. kLean gives a healthy one at most 8: it has no counts of packets, and the
// series that are the same on nearly all ports only where they differ.
enum class MetricsProfile : uint8_t { kFull, kLean };

}  // namespace ibscope::collectors
