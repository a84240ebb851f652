#pragma once

#include "health/check.h"

namespace ibscope::health {

// No master, several masters, or a subnet manager that has stopped.
Check subnet_manager_check();

}  // namespace ibscope::health
