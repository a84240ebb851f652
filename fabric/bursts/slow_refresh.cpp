// A counter that is refreshed slowly reads as a staircase: repeats, then a jump. So does traffic that is on
// and off, but real traffic obeys two laws that a staircase breaks:
//
//  1. A port cannot send, or wait, for longer than the time that has passed. Jitter makes single steps seem
//     to, but it lengthens as many steps as it shortens, so it never affects most of the count.
//  2. A burst takes time, so readings fall inside some bursts, and the counter then rises in two steps
//     running. A jump takes no time. This shows the staircase of a port that is too lightly loaded for law 1.

#include "fabric/bursts/slow_refresh.h"

#include <algorithm>

namespace ibscope {
namespace {

// One late reply can explain an excess of about one step.
constexpr double kStepsOfExcess = 2;
// The chance that real bursts escape so many expected readings is about e^-10.
constexpr double kExpectedSplitBursts = 10;

bool outruns_the_clock(const CounterSteps& steps, double usual_length) {
  double in_jumps = 0;
  double excess = 0;
  for (const CounterStep& step : steps) {
    if (step.is_impossible()) {
      in_jumps += step.rise;
      excess += step.rise - step.length() - step.time_error;
    }
  }
  return in_jumps > total_rise(steps) / 2 && excess > kStepsOfExcess * usual_length;
}

// Two jumps may well be in adjacent steps where a reading is missing, so such steps do not count as adjacent.
bool follows_at_once(const CounterStep& before, const CounterStep& step, double usual_length) {
  return before.to == step.from && step.to - before.from <= 2.5 * usual_length;
}

bool rises_twice_running(const CounterSteps& steps, double usual_length) {
  return std::adjacent_find(
             steps.begin(), steps.end(), [&](const CounterStep& before, const CounterStep& step) {
               return before.rise > 0 && step.rise > 0 && follows_at_once(before, step, usual_length);
             }) != steps.end();
}

bool rises_in_no_time(const CounterSteps& steps, double usual_length) {
  double expected_splits = 0;
  for (size_t index = 1; index < steps.size(); ++index) {
    // A burst that fills a share of a step has at least that chance of containing a reading.
    if (follows_at_once(steps[index - 1], steps[index], usual_length)) {
      expected_splits += std::min(1.0, steps[index].least_rate());
    }
  }
  return expected_splits >= kExpectedSplitBursts && !rises_twice_running(steps, usual_length);
}

}  // namespace

bool refreshes_slowly(const PortSteps& port) {
  const auto is_staircase = [&](const CounterSteps& steps) {
    return outruns_the_clock(steps, port.usual_length) || rises_in_no_time(steps, port.usual_length);
  };
  return is_staircase(port.sending) || is_staircase(port.waiting);
}

bool keeps_up(const PortSteps& port) {
  return rises_twice_running(port.sending, port.usual_length) ||
         rises_twice_running(port.waiting, port.usual_length) ||
         rises_twice_running(port.wait_ticks, port.usual_length);
}

}  // namespace ibscope
