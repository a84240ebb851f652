#include "collectors/perf/counter_columns.h"

#include <algorithm>
#include <cmath>

namespace ibscope::collectors {
namespace {

// The loops go port by port, because a large sweep does not fit the cache.
std::vector<metrics::PackedCounts> pack_counters(const Sweep& sweep, const std::vector<Counter>& counters) {
  std::array<uint64_t, kCounterCount> greatest{};
  for (const PortSample& sample : sweep.ports) {
    for (size_t column = 0; column < counters.size(); ++column) {
      greatest[column] = std::max(greatest[column], sample.totals.get(counters[column]).value_or(0));
    }
  }
  std::vector<metrics::PackedCounts> columns;
  columns.reserve(counters.size());
  for (size_t column = 0; column < counters.size(); ++column) {
    columns.emplace_back(sweep.ports.size(), greatest[column]);
  }
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    for (size_t column = 0; column < counters.size(); ++column) {
      if (const std::optional<uint64_t> count = sweep.ports[port].totals.get(counters[column])) {
        columns[column].set(port, *count);
      }
    }
  }
  return columns;
}

metrics::ValueAt pack_wait_seconds(const Sweep& sweep) {
  auto seconds = std::make_shared<std::vector<double>>();
  seconds->reserve(sweep.ports.size());
  for (const PortSample& sample : sweep.ports) {
    seconds->push_back(sample.wait_seconds.value_or(NAN));
  }
  return [seconds](size_t port) -> std::optional<metrics::Value> {
    return std::isnan((*seconds)[port]) ? std::nullopt : std::optional<metrics::Value>((*seconds)[port]);
  };
}

}  // namespace

metrics::ValueAt scaled_counts(metrics::PackedCounts counts, uint8_t scale) {
  return [packed = std::make_shared<const metrics::PackedCounts>(std::move(counts)),
          scale](size_t port) -> std::optional<metrics::Value> {
    const std::optional<uint64_t> count = packed->at(port);
    return count ? std::optional<metrics::Value>(metrics::Integer{*count} * scale) : std::nullopt;
  };
}

CounterColumns::CounterColumns(const Sweep& sweep, CounterSet dropped) : topology_(sweep.topology) {
  std::vector<Counter> kept;
  for (const CounterSpec& spec : kCounters) {
    if (!dropped.has(spec.id)) {
      kept.push_back(spec.id);
    }
  }
  std::vector<metrics::PackedCounts> columns = pack_counters(sweep, kept);
  for (size_t column = 0; column < kept.size(); ++column) {
    counters_[static_cast<size_t>(kept[column])] =
        scaled_counts(std::move(columns[column]), spec_of(kept[column]).scale);
  }
  if (!dropped.has(Counter::kXmitWait)) {
    wait_seconds_ = pack_wait_seconds(sweep);
  }
}

}  // namespace ibscope::collectors
