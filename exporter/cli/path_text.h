#pragma once

#include "exporter/cli/answers.h"
#include "exporter/cli/lines.h"

namespace ibscope::cli {

// Draws what `ibscope path` prints.
Lines draw_paths(const PathList& list, size_t width);

}  // namespace ibscope::cli
