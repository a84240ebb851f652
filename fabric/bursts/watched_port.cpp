#include "fabric/bursts/watched_port.h"

#include <algorithm>

namespace ibscope {
namespace {

// Negative after a clear. The difference is taken first, since a double cannot hold a 64-bit count.
double counted_since(std::optional<uint64_t>& first, uint64_t value) {
  const uint64_t from = first.value_or(value);
  first = from;
  return value >= from ? static_cast<double>(value - from) : -static_cast<double>(from - value);
}

}  // namespace

std::optional<WatchedPort> WatchedPort::plan(PortId id, const AnalysedSweep& swept) {
  const Topology& topology = *swept.sweep->topology;
  const std::optional<size_t> index = topology.find_port(id);
  if (!index) {
    return std::nullopt;
  }
  const PortSample& sample = swept.sweep->ports[*index];
  const Port& port = topology.ports()[*index];
  const auto counts = [&](Counter counter) {
    return sample.totals.known().has(counter) && !sample.saturated.has(counter);
  };
  if (!port.rate || !counts(Counter::kXmitData)) {
    return std::nullopt;
  }

  WatchedPort watched;
  watched.id_ = id;
  watched.bytes_per_second_ = port.rate->bytes_per_second();
  const bool tick_rule_wrong = swept.rates && swept.rates->ports[*index].tick_rule_wrong;
  watched.seconds_per_tick_ = tick_rule_wrong ? 0 : sample.seconds_per_tick;
  const CounterSet wide = sample.capabilities.sources().wide;
  for (const Counter counter : {Counter::kXmitData, Counter::kXmitWait}) {
    if (!counts(counter)) {
      continue;
    }
    CounterSet& source = wide.has(counter) ? watched.sources_.wide : watched.sources_.narrow;
    if (source.empty()) {
      watched.requests_.push_back({.lid = port.lid,
                                   .attribute = wide.has(counter) ? perf_attribute::kPortCountersExtended
                                                                  : perf_attribute::kPortCounters,
                                   .payload = select_port(id.number)});
    }
    source.add(counter);
  }
  return watched;
}

void WatchedPort::accept(const Request& request, const Reply& reply, size_t round) {
  rounds_.resize(round + 1);
  note(Counter::kXmitData, request, reply, rounds_[round].data);
  note(Counter::kXmitWait, request, reply, rounds_[round].wait);
  quickest_round_trip_ = std::min(quickest_round_trip_, reply.time - reply.sent);
}

void WatchedPort::note(Counter counter, const Request& request, const Reply& reply,
                       std::optional<Count>& count) const {
  const bool wide = request.attribute == perf_attribute::kPortCountersExtended;
  CounterValues values;
  if (wide) {
    decode_port_counters_extended(reply.data, sources_.wide, values);
  } else {
    decode_port_counters(reply.data, sources_.narrow, values);
  }
  const CounterSpec& spec = spec_of(counter);
  const uint64_t stuck_at = wide ? UINT64_MAX : spec.narrow.maximum();
  if (const uint64_t value = values.get(counter).value_or(stuck_at);
      value != stuck_at && !is_no_count(spec, value)) {
    const Duration round_trip = reply.time - reply.sent;
    count = {value, reply.sent + round_trip / 2, round_trip};
  }
}

Duration WatchedPort::usual_lag_of_waits() const {
  std::vector<Duration> lags;
  for (const auto& [data, wait] : rounds_) {
    if (data && wait) {
      lags.push_back(wait->time - data->time);
    }
  }
  std::sort(lags.begin(), lags.end());
  return lags.empty() ? Duration::zero() : lags[lags.size() / 2];
}

PortTrace WatchedPort::trace(TimePoint watch_start) const {
  // A delay that is the same every time moves all readings alike, and so does no harm.
  const auto error_of = [&](const Count& count) { return (count.round_trip - quickest_round_trip_) / 2; };
  const Duration usual_lag = usual_lag_of_waits();
  std::optional<uint64_t> first_data;
  std::optional<uint64_t> first_wait;
  PortTrace trace{id_};
  for (const Round& round : rounds_) {
    if (!round.data) {
      continue;
    }
    const Count data = *round.data;
    const double bytes = counted_since(first_data, data.value) * spec_of(Counter::kXmitData).scale;
    BurstSample sample{.time = to_seconds(data.time - watch_start), .sending = bytes / bytes_per_second_};
    Duration error = error_of(data);
    if (round.wait) {
      const Count wait = *round.wait;
      error = std::max(error, error_of(wait) + std::chrono::abs(wait.time - data.time - usual_lag));
      const double ticks = counted_since(first_wait, wait.value);
      if (seconds_per_tick_ > 0) {
        sample.waiting = ticks * seconds_per_tick_;
      } else {
        sample.wait_ticks = ticks;
      }
    }
    sample.time_error = to_seconds(error);
    trace.samples.push_back(sample);
  }
  return trace;
}

}  // namespace ibscope
