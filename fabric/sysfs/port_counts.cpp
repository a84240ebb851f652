#include "fabric/sysfs/port_counts.h"

#include <algorithm>

namespace ibscope::sysfs {
namespace {

// A suffix for a counter's label in the state file. Such an entry holds no count, and only says that the
// counter follows its 64-bit source.
constexpr std::string_view kOnWideSource = "/64";

// Returns a traffic counter from hw_counters, for drivers with no PerfMgt agent, such as bnxt_re and EFA.
std::optional<uint64_t> driver_statistic(Counter counter, const Device& device, const DevicePort& port) {
  constexpr std::array<std::pair<Counter, std::string_view>, 4> kNames{{{Counter::kXmitData, "tx_bytes"},
                                                                        {Counter::kRcvData, "rx_bytes"},
                                                                        {Counter::kXmitPackets, "tx_pkts"},
                                                                        {Counter::kRcvPackets, "rx_pkts"}}};
  for (const auto& [id, name] : kNames) {
    if (id == counter) {
      const bool device_is_the_port = device.ports.size() == 1 && port.hw_counters.empty();
      return find_number(device_is_the_port ? device.hw_counters : port.hw_counters, name);
    }
  }
  return std::nullopt;
}

// A reading that is no count never reaches the counter, so it leaves no trace in a total or in the state
// file. A narrow twin does not stand in for it, as the two need not agree.
DualSourceCounter::Result update_with_counts(DualSourceCounter& counter, const CounterSpec& spec,
                                             DualSourceCounter::Readings readings) {
  if (is_no_count(spec, readings.wide.value_or(0))) {
    return {.saturated = true};
  }
  const bool file_is_no_count = is_no_count(spec, readings.file.value_or(0));
  if (file_is_no_count) {
    readings.file.reset();
  }
  DualSourceCounter::Result result = counter.update(readings);
  result.saturated = result.saturated || (file_is_no_count && !result.total);
  return result;
}

}  // namespace

PortCounts::PortCounts(const SavedCounters& saved, double bytes_per_tick) : bytes_per_tick_(bytes_per_tick) {
  for (const SavedCounters::Count& count : saved.counts) {
    for (const CounterSpec& spec : kCounters) {
      const auto index = static_cast<size_t>(spec.id);
      // The state file of an earlier release may hold a value that is no count.
      if (count.counter == spec.label && !is_no_count(spec, std::max(count.carried_over, count.last))) {
        ports_[count.port].counters.at(index).resume_on_file({count.carried_over, count.last});
      } else if (count.counter == std::string(spec.label).append(kOnWideSource)) {
        ports_[count.port].counters.at(index).resume_on_wide();
      }
    }
  }
  for (const SavedCounters::WaitBase& base : saved.wait_bases) {
    if (!is_no_count(spec_of(Counter::kXmitWait), base.ticks)) {
      ports_[base.port].wait = WaitSeconds(base);
    }
  }
}

PortTotals PortCounts::update(const Device& device, const DevicePort& port, const CounterValues& by_mad) {
  History& history = ports_[distinct_text(device.name) + '/' + std::to_string(port.number)];
  history.traffic_is_wide = history.traffic_is_wide || shows_wide_traffic(port);
  PortTotals totals;
  for (const CounterSpec& spec : kCounters) {
    const DualSourceCounter::Readings readings = readings_of(spec, device, port, by_mad, history);
    DualSourceCounter& counter = history.counters.at(static_cast<size_t>(spec.id));
    const DualSourceCounter::Result result = update_with_counts(counter, spec, readings);
    if (counter.follows_wide()) {
      totals.on_wide.add(spec.id);
    }
    if (result.total) {
      totals.counts.set(spec.id, *result.total);
    }
    if (result.saturated) {
      totals.saturated.add(spec.id);
    }
    history.clears += result.cleared ? 1 : 0;
  }
  totals.unscaled = history.from_driver;
  totals.clears = history.clears;
  totals.wait_seconds = wait_seconds(port, totals, history);
  return totals;
}

DualSourceCounter::Readings PortCounts::readings_of(const CounterSpec& spec, const Device& device,
                                                    const DevicePort& port, const CounterValues& by_mad,
                                                    History& history) {
  const bool started = history.counters.at(static_cast<size_t>(spec.id)).started();
  DualSourceCounter::Readings readings{.file = port.counters.get(spec.id)};
  if (!counts_traffic(spec)) {
    readings.wide = by_mad.get(spec.id);
    readings.file_maximum = spec.narrow.maximum();
    readings.accumulate_file = true;
  } else {
    readings.wide = find_number(port.counters_ext, spec.sysfs_wide_file);
    if (spec.group == CounterGroup::kTraffic && !history.traffic_is_wide) {
      readings.file_maximum = spec.narrow.maximum();
    }
  }
  // A 0 in a file that this driver leaves unfilled means "not counted", until the counter moves.
  if (!started && port.unfilled.has(spec.id) && readings.file.value_or(0) == 0 &&
      readings.wide.value_or(0) == 0) {
    return {};
  }
  // The driver's figures have other units, so a count that starts on them stays on them.
  const std::optional<uint64_t> statistic = driver_statistic(spec.id, device, port);
  if (!started && !readings.file && !readings.wide && statistic) {
    history.from_driver.add(spec.id);
  }
  return history.from_driver.has(spec.id) ? DualSourceCounter::Readings{.wide = statistic} : readings;
}

std::optional<double> PortCounts::wait_seconds(const DevicePort& port, const PortTotals& totals,
                                               History& history) const {
  // While the link is down the last rate stands, so that the series goes on.
  if (const std::optional<double> capacity = port.bytes_per_second()) {
    history.seconds_per_tick = bytes_per_tick_ / *capacity;
  }
  const std::optional<uint64_t> ticks = totals.counts.get(Counter::kXmitWait);
  if (!ticks || totals.saturated.has(Counter::kXmitWait) || history.seconds_per_tick == 0 ||
      port.protocol != Protocol::kInfiniBand) {
    return std::nullopt;
  }
  return history.wait.update(*ticks, history.seconds_per_tick);
}

SavedCounters PortCounts::to_save() const {
  SavedCounters saved;
  for (const auto& [port, history] : ports_) {
    for (const CounterSpec& spec : kCounters) {
      const DualSourceCounter& tally = history.counters.at(static_cast<size_t>(spec.id));
      if (const NarrowCounter& file = tally.file_counter(); file.carried_over != 0) {
        saved.counts.push_back({port, std::string(spec.label), file.carried_over, file.last});
      } else if (tally.only_wide_will_do() && spec.sysfs_wide_file.empty()) {
        // Remember the source: the next start may find the link down, with no way to send a MAD.
        saved.counts.push_back({port, std::string(spec.label).append(kOnWideSource)});
      }
    }
    if (std::optional<SavedCounters::WaitBase> base = history.wait.to_save()) {
      base->port = port;
      saved.wait_bases.push_back(std::move(*base));
    }
  }
  return saved;
}

}  // namespace ibscope::sysfs
