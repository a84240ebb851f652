#pragma once

#include <functional>

#include "collectors/common/metrics_profile.h"
#include "collectors/common/topology_labels.h"
#include "fabric/access.h"
#include "fabric/recording/recording.h"
#include "fabric/sources/sources.h"
#include "fabric/state/state_file.h"

namespace ibscope::collectors {

// The services that all collectors share. Results pass between them through Inputs and Collected instead.
struct Context {
  Clock& clock;
  FabricAccess& fabric;
  StateFile& state;
  Sources sources;
  TickOverrides ticks = {};
  MetricsProfile profile = MetricsProfile::kFull;
  // Asks for a collector's next run to come early. The limits of its schedule still hold.
  std::function<void(const std::string& collector)> request_run = [](const std::string&) {};
  LabelCache labels = {};
  const Recording* recording = nullptr;  // With --from.
};

}  // namespace ibscope::collectors
