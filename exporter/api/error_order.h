#pragma once

#include "exporter/api/view.h"

namespace ibscope::api {

// Returns a score for each port of the fabric, or of this host; the highest sorts first. Empty
// without a sweep.
std::vector<std::pair<int, double>> score_by_errors(const View& view, bool local);

// Whether this port of the fabric has lately counted drops or link errors that no restart explains.
bool has_faulty_link(const View& view, size_t port);

}  // namespace ibscope::api
