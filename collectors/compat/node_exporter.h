#pragma once

#include "collectors/compat/modes.h"

namespace ibscope::collectors {

// Serves node_exporter's node_infiniband_ families. Their values are the sysfs files' own, with nothing
// accumulated, so that a series continues from where node_exporter left it.
CompatMode node_exporter_mode();

}  // namespace ibscope::collectors
