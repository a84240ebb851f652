#include "exporter/api/view.h"

#include <fmt/core.h>

#include <algorithm>

namespace ibscope::api {

View::View(const Context& context, std::vector<CollectorStatus> statuses)
    : now(context.clock.now()), wall_time(context.clock.wall_time()), collectors(std::move(statuses)) {
  const auto if_served = [this](std::string_view collector, const auto& latest) {
    const CollectorStatus* status = status_of(collector);
    return status != nullptr && status->fresh ? latest.get() : nullptr;
  };
  topology = if_served("topology", context.topology);
  sweep = if_served("perf", context.sweep);
  congestion = if_served("congestion", context.congestion);
  qos = if_served("qos", context.qos);
  subnet_managers = if_served("sm", context.subnet_managers);
  local = if_served("sysfs", context.local);
  jobs = if_served("jobs", context.jobs);
}

const CollectorStatus* View::status_of(std::string_view collector) const {
  const auto found = std::find_if(collectors.begin(), collectors.end(),
                                  [&](const CollectorStatus& status) { return status.name == collector; });
  return found == collectors.end() ? nullptr : &*found;
}

std::string View::why_missing(std::string_view collector) const {
  const CollectorStatus* status = status_of(collector);
  if (status == nullptr) {
    return fmt::format("the {} collector is off", collector);
  }
  if (!status->failure.empty()) {
    return status->failure;
  }
  if (!status->fresh && status->age) {
    return fmt::format("the {} collector's results are {:.0f} s old", collector, to_seconds(*status->age));
  }
  return fmt::format("the {} collector has no results yet", collector);
}

}  // namespace ibscope::api
