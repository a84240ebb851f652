#pragma once

#include "collectors/common/metrics_profile.h"
#include "collectors/common/topology_labels.h"
#include "fabric/qos/fabric_qos.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

metrics::Snapshot qos_metrics(const QosReading& reading, const TopologyLabels& topology_labels,
                              MetricsProfile metrics_profile);

}  // namespace ibscope::collectors
