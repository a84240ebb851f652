#include "fabric/bursts/analysis.h"

#include <algorithm>
#include <set>

#include "fabric/bursts/slow_refresh.h"
#include "fabric/bursts/steps.h"
#include "fabric/bursts/watch_pace.h"

namespace ibscope {
namespace {

// A feeder that waited less than this share of the watch was watched between its stalls.
constexpr double kLeastWatchedStall = 0.01;

double mean_rate(const CounterSteps& steps) {
  return std::min(1.0, total_rise(steps) / total_length(steps));
}

double peak_rate(const CounterSteps& steps) {
  double peak = mean_rate(steps);
  for (const CounterStep& step : steps) {
    if (!step.is_impossible()) {
      peak = std::max(peak, step.least_rate());
    }
  }
  return std::min(1.0, peak);
}

// Returns a counter that runs only while the port is full.
CounterSteps time_full(CounterSteps sending, double full) {
  for (CounterStep& step : sending) {
    step.rise = step.rate() >= full ? step.length() : 0;
  }
  return sending;
}

PortPeaks peaks_of(const PortSteps& port, bool is_exit, double full) {
  PortPeaks peaks{.port = port.port,
                  .is_exit = is_exit,
                  .seconds_between_readings = port.usual_length,
                  .utilisation = mean_rate(port.sending),
                  .peak_utilisation = peak_rate(port.sending),
                  .full_share = mean_rate(time_full(port.sending, full))};
  if (port.waiting.size() >= WatchPace::kFewestSteps) {
    peaks.stall_share = mean_rate(port.waiting);
    peaks.peak_stall_share = peak_rate(port.waiting);
  }
  return peaks;
}

// Returns the counter's mean rate, weighted by `waits`. The two were read at different times, so each is
// taken to rise evenly within a step. Empty if the counter was not being read during most of the waits.
std::optional<double> rate_during(const CounterSteps& waits, const CounterSteps& counter) {
  double weight = 0;
  double weighted = 0;
  auto wait = waits.begin();
  auto step = counter.begin();
  while (wait != waits.end() && step != counter.end()) {
    const double overlap = std::min(wait->to, step->to) - std::max(wait->from, step->from);
    if (overlap > 0) {
      weight += wait->rate() * overlap;
      weighted += wait->rate() * overlap * step->rate();
    }
    ++(wait->to < step->to ? wait : step);
  }
  if (weight <= total_rise(waits) / 2) {
    return std::nullopt;
  }
  return std::min(1.0, weighted / weight);
}

void add_coincidences(const PortSteps& feeder, const std::vector<PortSteps>& exits, double full,
                      std::vector<Coincidence>& coincidences) {
  // Ticks of any length serve as weights.
  const bool timed = !feeder.waiting.empty();
  const CounterSteps& waits = timed ? feeder.waiting : feeder.wait_ticks;
  if (waits.size() < WatchPace::kFewestSteps || (timed && mean_rate(waits) < kLeastWatchedStall)) {
    return;
  }
  for (const PortSteps& exit : exits) {
    if (const std::optional<double> utilisation = rate_during(waits, exit.sending)) {
      coincidences.push_back({feeder.port, exit.port, *utilisation, rate_during(waits, exit.waiting),
                              rate_during(waits, time_full(exit.sending, full)).value_or(0)});
    }
  }
}

std::vector<PortSteps> steps_of_each(const std::vector<PortTrace>& traces) {
  std::vector<PortSteps> ports(traces.size());
  std::transform(traces.begin(), traces.end(), ports.begin(), steps_of);
  std::erase_if(ports, [](const PortSteps& port) { return port.sending.size() < WatchPace::kFewestSteps; });
  return ports;
}

}  // namespace

SwitchBursts analyse_burst(const BurstTrace& trace, double full) {
  std::vector<PortSteps> feeders = steps_of_each(trace.feeders);
  std::vector<PortSteps> exits = steps_of_each(trace.exits);

  // Refreshing is a habit of the device, so one port's evidence counts for all of its node's.
  std::set<Guid> slow;
  std::set<Guid> keeping_up;
  for (const std::vector<PortSteps>* ports : {&feeders, &exits}) {
    for (const PortSteps& port : *ports) {
      if (refreshes_slowly(port)) {
        slow.insert(port.port.guid);
      }
      if (keeps_up(port)) {
        keeping_up.insert(port.port.guid);
      }
    }
  }
  const auto unusable = [&](const PortSteps& port) {
    return slow.contains(port.port.guid) || !keeping_up.contains(port.port.guid);
  };
  std::erase_if(feeders, unusable);
  std::erase_if(exits, unusable);

  SwitchBursts bursts{.node = trace.node, .slow_nodes = {slow.begin(), slow.end()}};
  for (const PortSteps& feeder : feeders) {
    bursts.ports.push_back(peaks_of(feeder, false, full));
    add_coincidences(feeder, exits, full, bursts.coincidences);
  }
  for (const PortSteps& exit : exits) {
    bursts.ports.push_back(peaks_of(exit, true, full));
  }
  return bursts;
}

}  // namespace ibscope
