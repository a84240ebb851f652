#include "collectors/counter_columns.h"

#include <algorithm>
#include <cmath>

#include "metrics/packed_counts.h"

namespace ibscope {
namespace {

// Port by port, because a large sweep does not fit the cache.
std::vector<metrics::PackedCounts> pack_counters(const Sweep& sweep) {
  std::array<uint64_t, kCounterCount> greatest{};
  for (const PortSample& sample : sweep.ports) {
    for (size_t counter = 0; counter < kCounterCount; ++counter) {
      greatest[counter] =
          std::max(greatest[counter], sample.totals.get(static_cast<Counter>(counter)).value_or(0));
    }
  }
  std::vector<metrics::PackedCounts> columns;
  columns.reserve(kCounterCount);
  for (const uint64_t count : greatest) {
    columns.emplace_back(sweep.ports.size(), count);
  }
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    for (size_t counter = 0; counter < kCounterCount; ++counter) {
      if (const std::optional<uint64_t> count = sweep.ports[port].totals.get(static_cast<Counter>(counter))) {
        columns[counter].set(port, *count);
      }
    }
  }
  return columns;
}

CounterColumns::ValueAt scaled(metrics::PackedCounts counts, uint8_t scale) {
  return [packed = std::make_shared<const metrics::PackedCounts>(std::move(counts)),
          scale](size_t port) -> std::optional<metrics::Value> {
    const std::optional<uint64_t> count = packed->at(port);
    return count ? std::optional<metrics::Value>(metrics::Integer{*count} * scale) : std::nullopt;
  };
}

CounterColumns::ValueAt pack_wait_seconds(const Sweep& sweep) {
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

CounterColumns::CounterColumns(const Sweep& sweep, CounterSet dropped) {
  std::vector<metrics::PackedCounts> columns = pack_counters(sweep);
  for (const CounterSpec& spec : kCounters) {
    if (!dropped.has(spec.id)) {
      const auto index = static_cast<size_t>(spec.id);
      counters_[index] = scaled(std::move(columns[index]), spec.scale);
    }
  }
  if (!dropped.has(Counter::kXmitWait)) {
    wait_seconds_ = pack_wait_seconds(sweep);
  }
}

}  // namespace ibscope
