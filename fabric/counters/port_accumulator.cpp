#include "fabric/counters/port_accumulator.h"

#include <algorithm>
#include "support/backoff.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortestSpacing = 20ms;
constexpr Duration kLongestSpacing = 1h;
constexpr Backoff::Policy kClearBackoff{.first = 50ms, .longest = 10min};
// No counter refills half its range in less time than this.
constexpr Duration kShortestRefill = 100ms;
// Between readings a counter should fill a quarter of its range, which leaves room for its rate to double.
constexpr double kRangePerReading = 0.25;

}  // namespace

NarrowCounter PortAccumulator::counter(Counter id) const {
  const auto index = static_cast<size_t>(id);
  return {carried_over_.empty() ? 0 : carried_over_[index], last_[index]};
}

void PortAccumulator::store(Counter id, NarrowCounter counter) {
  const auto index = static_cast<size_t>(id);
  last_[index] = counter.last;
  if (counter.carried_over != 0 || !carried_over_.empty()) {
    carried_over_.resize(kCounterCount);
    carried_over_[index] = counter.carried_over;
  }
}

bool PortAccumulator::is_plausible(const Reading& reading, std::optional<LinkRate> rate) const {
  // The bound is generous, since a device may refresh its counters only now and then. It suits every counter,
  // because no count stands for less than a byte.
  const double most_bytes = last_swept_ && rate
                                ? 2 * rate->bytes_per_second() * to_seconds(reading.time - *last_swept_ + 1s)
                                : 1e30;
  return std::all_of(kCounters.begin(), kCounters.end(), [&](const CounterSpec& spec) {
    const std::optional<uint64_t> value = reading.values.get(spec.id);
    const uint64_t last = counter(spec.id).last;
    if (!value || *value == last) {
      return true;
    }
    return *value < last ? clear_sent_.has(spec.id)
                         : static_cast<double>(*value - last) * spec.scale <= most_bytes;
  });
}

bool PortAccumulator::shows_more_errors(const CounterValues& values) const {
  return std::any_of(kCounters.begin(), kCounters.end(), [&](const CounterSpec& spec) {
    return spec.group == CounterGroup::kError && values.get(spec.id) > counter(spec.id).last;
  });
}

bool PortAccumulator::shows_link_change(const CounterValues& values, LinkStatus link) const {
  const auto rose = [&](Counter id) { return last_read_ && values.get(id) > counter(id).last; };
  return rose(Counter::kLinkDowned) || (link == LinkStatus::kDown && rose(Counter::kRcvPackets));
}

void PortAccumulator::accept(const Reading& reading, ClearCounts& clears) {
  bool cleared_by_us = false;
  bool cleared_by_others = false;
  bool stuck = false;
  double range_filled = 0;
  narrow_ = reading.narrow;
  for (const CounterSpec& spec : kCounters) {
    const std::optional<uint64_t> value = reading.values.get(spec.id);
    NarrowCounter tracked = counter(spec.id);
    // Most counters stand still.
    if (!value || (*value == tracked.last && tracked.carried_over == 0)) {
      continue;
    }
    const uint64_t before = tracked.total();
    const bool fell = tracked.observe(*value);
    if (fell) {
      (clear_sent_.has(spec.id) ? cleared_by_us : cleared_by_others) = true;
    }
    if (!narrow_.has(spec.id)) {
      tracked.carried_over = 0;
    } else if (const uint64_t rise = tracked.total() - before; rise > 0) {
      range_filled =
          std::max(range_filled, static_cast<double>(rise) / static_cast<double>(spec.narrow.maximum()));
      stuck = stuck || *value == spec.narrow.maximum();
      // If the reading after our Set was lost, a rise may hide a clear and a refill.
      const bool clear_may_be_hidden =
          clear_sent_.has(spec.id) && !fell && reading.time - clear_sent_at_ > kShortestRefill;
      if (*value == spec.narrow.maximum() || clear_may_be_hidden) {
        missed_counts_.add(spec.id);
      }
    }
    store(spec.id, tracked);
  }
  clears.by_us += cleared_by_us ? 1 : 0;
  clears.by_others += cleared_by_others ? 1 : 0;
  // The reading straight after a clear says nothing about how fast the counters fill.
  if (clear_sent_.empty()) {
    update_spacing(range_filled, stuck, reading.time);
  }
  clear_sent_.remove(reading.values.known());
  if (clears_in_vain_ > 0 && past_half().empty()) {
    clears_in_vain_ = 0;
  }
  last_read_ = reading.time;
}

void PortAccumulator::update_spacing(double range_filled, bool stuck, TimePoint time) {
  if (stuck) {
    spacing_ = kShortestSpacing;
  } else if (!last_read_) {
    // The fill rate is not known yet, so a counter that is already well filled is read again soon.
    spacing_ = range_filled > kRangePerReading ? kShortestSpacing : kLongestSpacing;
  } else {
    // The spacing at most doubles each time, because stalls come in bursts.
    double seconds = 2 * to_seconds(spacing_);
    if (range_filled > 0) {
      seconds = std::min(seconds, to_seconds(time - *last_read_) * kRangePerReading / range_filled);
    }
    seconds = std::clamp(seconds, to_seconds(kShortestSpacing), to_seconds(kLongestSpacing));
    spacing_ = std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
  }
}

void PortAccumulator::fill(PortSample& sample, std::optional<double> seconds_per_tick) {
  for (const CounterSpec& spec : kCounters) {
    if (sample.totals.known().has(spec.id)) {
      const NarrowCounter tracked = counter(spec.id);

      sample.totals.set(spec.id, tracked.total());
      // A counter that filled up and was cleared between two sweeps has also missed counts.
      if ((narrow_.has(spec.id) && tracked.last == spec.narrow.maximum()) || tracked.last == UINT64_MAX ||
          missed_counts_.has(spec.id)) {
        sample.saturated.add(spec.id);
      }
    }
  }
  missed_counts_.remove(sample.totals.known());
  last_swept_ = sample.time;

  sample.seconds_per_tick = seconds_per_tick.value_or(0);
  const std::optional<uint64_t> ticks = sample.totals.get(Counter::kXmitWait);
  if (ticks && seconds_per_tick) {
    const double seconds = wait_.update(*ticks, *seconds_per_tick);
    if (!sample.saturated.has(Counter::kXmitWait)) {
      sample.wait_seconds = seconds;
    }
  }
}

CounterSet PortAccumulator::past_half() const {
  CounterSet counters;
  for (const CounterSpec& spec : kCounters) {
    if (narrow_.has(spec.id) && counter(spec.id).last > spec.narrow.maximum() / 2) {
      counters.add(spec.id);
    }
  }
  return counters;
}

void PortAccumulator::note_clear_sent(CounterSet counters, TimePoint time) {
  clear_sent_.add(counters);
  clear_sent_at_ = time;
  ++clears_in_vain_;
}

TimePoint PortAccumulator::next_visit_due() const {
  if (!last_read_) {
    return TimePoint::max();
  }
  if (clears_in_vain_ > 0) {
    return clear_sent_at_ + kClearBackoff.pause_after(clears_in_vain_);
  }
  return past_half().empty() ? *last_read_ + std::min(spacing_, kLongestSpacing) : *last_read_;
}

void PortAccumulator::save(PortId id, bool about_to_be_cleared, SavedCounters& saved) const {
  if (about_to_be_cleared || !carried_over_.empty()) {
    for (const CounterSpec& spec : kCounters) {
      const NarrowCounter tracked = counter(spec.id);
      if (narrow_.has(spec.id) && (tracked.carried_over != 0 || (about_to_be_cleared && tracked.last != 0))) {
        saved.counts.push_back({to_string(id), std::string(spec.label), tracked.carried_over, tracked.last});
      }
    }
  }
  if (std::optional<SavedCounters::WaitBase> base = wait_.to_save()) {
    base->port = to_string(id);
    saved.wait_bases.push_back(std::move(*base));
  }
}

void PortAccumulator::restore(const SavedCounters::Count& saved) {
  for (const CounterSpec& spec : kCounters) {
    if (spec.label == saved.counter && spec.narrow.bits != 0 && saved.last <= spec.narrow.maximum()) {
      store(spec.id, {saved.carried_over, saved.last});
      narrow_.add(spec.id);
    }
  }
}

}  // namespace ibscope
