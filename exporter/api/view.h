#pragma once

#include <memory>
#include <vector>

#include "collectors/context.h"
#include "exporter/runtime/collector_status.h"

namespace ibscope::api {

// What the collectors know at one moment. Results that are too old for /metrics are null here too.
struct View {
  TimePoint now;
  WallTime wall_time;
  std::vector<CollectorStatus> collectors;

  std::shared_ptr<const LabelledTopology> topology;
  std::shared_ptr<const LabelledSweep> sweep;
  std::shared_ptr<const LabelledCongestion> congestion;
  std::shared_ptr<const LabelledQos> qos;
  std::shared_ptr<const SmReport> subnet_managers;
  std::shared_ptr<const sysfs::LocalSweep> local;
  std::shared_ptr<const JobTable> jobs;

  View(const Context& context, std::vector<CollectorStatus> statuses);

  // Null for a collector that is off.
  const CollectorStatus* status_of(std::string_view collector) const;
  bool watches_fabric() const { return status_of("topology") != nullptr; }
  // For a collector whose results are null.
  std::string why_missing(std::string_view collector) const;
};

}  // namespace ibscope::api
