#pragma once

#include "fabric/sysfs/mad_reader.h"

namespace ibscope::sysfs {

// Lets a port's MAD stand in for those of its files in counters/ that have shown the same counts. Whatever
// uses a DevicePort sees one unbroken series of readings for each file, whichever way they came.
//
// A reading of the host calls the methods in this order.
class StandIns {
 public:
  // How often the files are read all the same. Either source can be cleared without the other.
  static constexpr std::chrono::minutes kComparedEvery{10};

  SkippedFiles files_to_skip(TimePoint now) const;
  // Fills in the skipped files of each port from its MAD. Returns the ports whose files must be read after
  // all.
  std::vector<PortName> fill_in(std::vector<Device>& devices, const MadReadings& by_mad);
  // Keeps a count of traffic from falling because it has returned to its file.
  void carry_over(const Device& device, DevicePort& port, const MadCounters& by_mad);
  // Chooses the files to skip next time. `on_wide` has the counts that follow their 64-bit source.
  void compare(const Device& device, const DevicePort& port, const MadCounters& by_mad, CounterSet on_wide,
               TimePoint now);

 private:
  struct Port {
    uint64_t instance = 0;
    CounterSet agreed;
    TimePoint compared;
    bool read_after_mad = false;  // In this reading, so that the two cannot be compared.
    CounterValues last;           // From either source.
    CounterValues last_in_file;
    CounterValues carried_over;

    bool can_fill(CounterSet skipped, const MadCounters& by_mad) const;
    bool agrees(const CounterSpec& spec, const DevicePort& port, const MadCounters& by_mad) const;
    CounterSet agreeing_traffic(const DevicePort& port, const MadCounters& by_mad) const;
  };

  std::map<PortName, Port> ports_;
};

}  // namespace ibscope::sysfs
