#include "collectors/perf/error_metrics.h"

#include <algorithm>

#include "collectors/perf/counter_columns.h"

namespace ibscope::collectors {
namespace {

using metrics::Metric;
using metrics::Type;

constexpr Metric kAllErrors{"infiniband_port_all_errors_total", Type::kCounter,
                            "The port's errors and discards of all kinds."};
constexpr Metric kNonzeroErrors{"infiniband_port_nonzero_errors_total", Type::kCounter,
                                "The error and discard counters that are or have been above 0."};
constexpr Metric kErrorsReadPorts{"infiniband_exporter_errors_read_ports", Type::kGauge,
                                  "Ports on which the last sweep read this error counter.", true};

}  // namespace

void add_error_summaries(const Sweep& sweep, const NonzeroErrors& errors,
                         const std::vector<metrics::Column>& nonzero, const TopologyLabels& labels,
                         metrics::Snapshot& snapshot) {
  uint64_t greatest = 0;
  for (const auto& [id, of_port] : errors.ports()) {
    greatest = std::max(greatest, of_port.total);
  }
  metrics::PackedCounts totals(sweep.ports.size(), greatest);
  std::array<size_t, kCounterCount> ports_read{};
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    bool read = false;
    for (const Counter counter : errors.counters()) {
      if (sweep.ports[port].totals.known().has(counter)) {
        ++ports_read[static_cast<size_t>(counter)];
        read = true;
      }
    }
    if (read) {
      const auto found = errors.ports().find(sweep.topology->ports()[port].id);
      totals.set(port, found != errors.ports().end() ? found->second.total : 0);
    }
  }
  const metrics::ValueAt total_at = scaled_counts(std::move(totals), 1);
  snapshot.add(kAllErrors, {labels.ports, {}, total_at});
  for (const metrics::Column& column : nonzero) {
    snapshot.add(kNonzeroErrors, column);
  }
  for (const Counter counter : errors.counters()) {
    if (const size_t ports = ports_read[static_cast<size_t>(counter)]; ports > 0) {
      snapshot.add(kErrorsReadPorts, {{"counter", spec_of(counter).label}}, ports);
    }
  }
}

std::vector<metrics::Column> nonzero_columns(const Sweep& sweep, const NonzeroErrors& errors,
                                             const TopologyLabels& labels) {
  // On a fabric that has run for years these can be many, so they are columns that share the ports' labels.
  std::map<Counter, std::vector<std::pair<size_t, uint64_t>>> by_counter;
  for (const auto& [id, of_port] : errors.ports()) {
    const size_t port = sweep.topology->find_port(id).value();
    for (const auto& [counter, count] : of_port.last_counts) {
      if (sweep.ports[port].totals.known().has(counter)) {
        by_counter[counter].emplace_back(port, count);
      }
    }
  }
  std::vector<metrics::Column> columns;
  for (const auto& [counter, counts] : by_counter) {
    uint64_t greatest = 0;
    for (const auto& [port, count] : counts) {
      greatest = std::max(greatest, count);
    }
    metrics::PackedCounts packed(sweep.ports.size(), greatest);
    for (const auto& [port, count] : counts) {
      packed.set(port, count);
    }
    const metrics::ValueAt count_at = scaled_counts(std::move(packed), 1);
    columns.push_back({labels.ports, {{"counter", spec_of(counter).label}}, count_at});
  }
  return columns;
}

}  // namespace ibscope::collectors
