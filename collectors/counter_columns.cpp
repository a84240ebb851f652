#include "collectors/counter_columns.h"

#include <cmath>

#include "metrics/packed_counts.h"

namespace ibscope {
namespace {

CounterColumns::ValueAt pack_counter(const Sweep& sweep, const CounterSpec& spec,
                                     std::vector<uint64_t>& counts) {
  std::vector<bool> known(sweep.ports.size());
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    const std::optional<uint64_t> count = sweep.ports[port].totals.get(spec.id);
    counts[port] = count.value_or(0);
    known[port] = count.has_value();
  }
  return [packed = std::make_shared<const metrics::PackedCounts>(counts, std::move(known)),
          scale = spec.scale](size_t port) -> std::optional<metrics::Value> {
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
  std::vector<uint64_t> counts(sweep.ports.size());
  for (const CounterSpec& spec : kCounters) {
    if (!dropped.has(spec.id)) {
      counters_[static_cast<size_t>(spec.id)] = pack_counter(sweep, spec, counts);
    }
  }
  if (!dropped.has(Counter::kXmitWait)) {
    wait_seconds_ = pack_wait_seconds(sweep);
  }
}

}  // namespace ibscope
