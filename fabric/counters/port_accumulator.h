#pragma once

#include <array>
#include <vector>

#include "fabric/counters/narrow_counter.h"
#include "fabric/counters/sweep.h"
#include "fabric/counters/wait_seconds.h"

namespace ibscope {

// Raw values as they came from a port.
struct Reading {
  const CounterValues& values;
  CounterSet narrow;  // The counters that this device has only in PortCounters.
  TimePoint time;
};

// Turns one port's raw readings into running totals, and decides when its narrow counters need attention.
class PortAccumulator {
 public:
  // False if a counter fell that we did not clear, or rose faster than the link can run. Either the reading
  // is from another node, or someone cleared the counters.
  bool is_plausible(const Reading& reading, std::optional<LinkRate> rate) const;

  // Whether an error counter is above its last reading. Another node's errors would stay in the totals for
  // good.
  bool shows_more_errors(const CounterValues& values) const;
  // Whether the values show that the link went down, or that a link thought to be down received packets.
  bool shows_link_change(const CounterValues& values, LinkStatus link) const;

  void accept(const Reading& reading, ClearCounts& clears);

  // Turns the raw values of the reading just accepted into what is published.
  void fill(PortSample& sample, std::optional<double> seconds_per_tick);

  CounterSet past_half() const;
  void note_clear_sent(CounterSet counters, TimePoint time);
  // How many clears have been sent since the counters were last all below half.
  unsigned clears_in_vain() const { return clears_in_vain_; }
  // When the narrow counters should next be read or cleared, so that none reaches its maximum.
  TimePoint next_visit_due() const;
  std::optional<TimePoint> last_read() const { return last_read_; }

  // Adds what must survive a restart to `saved`. A port about to be cleared saves its last readings even with
  // nothing carried over, or a crash would lose them.
  void save(PortId id, bool about_to_be_cleared, SavedCounters& saved) const;
  void restore(const SavedCounters::Count& saved);
  void restore(const SavedCounters::WaitBase& saved) { wait_ = WaitSeconds(saved); }
  WaitSeconds& wait() { return wait_; }

 private:
  NarrowCounter counter(Counter id) const;
  void store(Counter id, NarrowCounter counter);
  void update_spacing(double range_filled, bool stuck, TimePoint time);

  std::array<uint64_t, kCounterCount> last_{};
  // Empty on the many ports that have never been cleared. Wide counters carry nothing over.
  std::vector<uint64_t> carried_over_;
  CounterSet narrow_;
  CounterSet clear_sent_;
  TimePoint clear_sent_at_;
  unsigned clears_in_vain_ = 0;
  CounterSet missed_counts_;  // Since the last sample.
  std::optional<TimePoint> last_read_;
  std::optional<TimePoint> last_swept_;
  Duration spacing_ = Duration::max();
  WaitSeconds wait_;
};

}  // namespace ibscope
