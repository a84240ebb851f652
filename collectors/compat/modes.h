#pragma once

#include <functional>
#include <vector>

#include "metrics/snapshot.h"
#include "support/flag.h"
#include "support/result_set.h"

namespace ibscope::collectors {

// Serves the collectors' results under another exporter's names as well.
struct CompatMode {
  std::string_view name;       // As --compat takes it.
  std::string_view collector;  // Must be on, or the mode would serve nothing.
  // Called with the results of every run, on that collector's thread. The series join the run's snapshot.
  std::function<void(const ResultSet&, metrics::Snapshot&)> add_series;
};

using CompatModes = std::vector<CompatMode>;

Flag compat_flag(CompatModes& chosen);

}  // namespace ibscope::collectors
