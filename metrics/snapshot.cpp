#include "metrics/snapshot.h"

namespace ibscope::metrics {

void Snapshot::add(const Metric& metric, Labels labels, Value value) {
  family(metric).samples.push_back({std::move(labels), value});
}

void Snapshot::add(const Metric& metric, Column column) {
  family(metric).columns.push_back(std::move(column));
}

Family& Snapshot::family(const Metric& metric) {
  for (Family& known : families_) {
    if (known.name == metric.name) {
      return known;
    }
  }
  return families_.emplace_back(
      Family{std::string(metric.name), metric.type, std::string(metric.help), metric.in_every_shard});
}

}  // namespace ibscope::metrics
