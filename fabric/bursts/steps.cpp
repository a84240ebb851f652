#include "fabric/bursts/steps.h"

#include <algorithm>
#include <numeric>

namespace ibscope {
namespace {

// Both are multiples of the usual time between readings.
constexpr double kLargestTimeError = 0.25;
constexpr double kLongestStep = 4;

double median_time_between(const std::vector<BurstSample>& samples) {
  std::vector<double> lengths;
  for (size_t next = 1; next < samples.size(); ++next) {
    lengths.push_back(samples[next].time - samples[next - 1].time);
  }
  if (lengths.empty()) {
    return 0;
  }
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::nth_element(lengths.begin(), middle, lengths.end());
  return *middle;
}

void add_counter_step(CounterSteps& steps, const BurstSample& earlier, const BurstSample& later,
                      std::optional<double> before, std::optional<double> after) {
  if (before && after && *after >= *before) {
    steps.push_back({earlier.time, later.time, *after - *before, earlier.time_error + later.time_error});
  }
}

}  // namespace

PortSteps steps_of(const PortTrace& trace) {
  PortSteps steps{trace.port, median_time_between(trace.samples)};
  const BurstSample* earlier = nullptr;
  for (const BurstSample& sample : trace.samples) {
    if (sample.time_error > kLargestTimeError * steps.usual_length ||
        (earlier != nullptr && sample.time <= earlier->time)) {
      continue;
    }
    if (earlier != nullptr && sample.time - earlier->time <= kLongestStep * steps.usual_length) {
      add_counter_step(steps.sending, *earlier, sample, earlier->sending, sample.sending);
      add_counter_step(steps.waiting, *earlier, sample, earlier->waiting, sample.waiting);
      add_counter_step(steps.wait_ticks, *earlier, sample, earlier->wait_ticks, sample.wait_ticks);
    }
    earlier = &sample;
  }
  return steps;
}

double total_rise(const CounterSteps& steps) {
  return std::accumulate(steps.begin(), steps.end(), 0.0,
                         [](double sum, const CounterStep& step) { return sum + step.rise; });
}

double total_length(const CounterSteps& steps) {
  return std::accumulate(steps.begin(), steps.end(), 0.0,
                         [](double sum, const CounterStep& step) { return sum + step.length(); });
}

}  // namespace ibscope
