#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

// Which jobs run on which hosts, from Slurm or from a file.
CollectorSpec jobs_collector();

}  // namespace ibscope::collectors
