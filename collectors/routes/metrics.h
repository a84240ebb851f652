#pragma once

#include "fabric/routes/fabric_routes.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

metrics::Snapshot routes_metrics(const FabricRoutes& routes);

}  // namespace ibscope::collectors
