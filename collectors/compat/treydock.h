#pragma once

#include "collectors/compat/modes.h"

namespace ibscope::collectors {

// The links, counters and receive errors, under the names of treydock's infiniband_exporter.
CompatMode treydock_mode();

}  // namespace ibscope::collectors
