#pragma once

#include "collectors/compat/modes.h"

namespace ibscope::collectors {

// The node_infiniband_ families. They hold what the files say, with nothing accumulated, so a series goes on
// from where node_exporter left it.
CompatMode node_exporter_mode();

}  // namespace ibscope::collectors
