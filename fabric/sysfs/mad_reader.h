#pragma once

#include "fabric/access.h"
#include "fabric/mad/perf_attributes.h"
#include "fabric/polling/attribute_probe.h"
#include "fabric/sysfs/device.h"

namespace ibscope::sysfs {

// What a port's PerfMgt agent has answered.
struct MadCounters {
  CounterValues wide_errors;  // With waits. sysfs does not show these.
  CounterValues as_files;     // What counters/ would show, if it has the same counters.
};
using MadReadings = std::map<PortName, MadCounters>;

// Asks this host's own ports for their counters: in one MAD, or two where errors are narrow. Having no access
// is the ordinary case, so a failure only means that there are no values.
class MadReader {
 public:
  MadReader(FabricAccess& fabric, const Clock& clock) : fabric_(fabric), clock_(clock) {}

  // The `unread` devices are not asked, and what is known of them is kept.
  MadReadings read(const std::vector<Device>& devices, const Deadline& deadline,
                   const std::vector<UnreadDevice>& unread = {});

 private:
  struct OwnPort {
    uint64_t instance = 0;
    Guid guid = 0;
    bool virtual_function = false;
    Lid lid = 0;                                 // 0 while the port cannot be asked.
    std::optional<LocalPort> umad = {};          // Set once it is known to be the port that sysfs shows.
    std::optional<CounterSources> sources = {};  // What to ask for, once ClassPortInfo has been read.
    AttributeProbe probe = {};
    bool unread = false;
  };
  class Query;

  void update_ports(const std::vector<Device>& devices, const std::vector<UnreadDevice>& unread);
  Engine& engine_of(const PortName& name, OwnPort& own);
  void give_up(const PortName& name, OwnPort& own, std::string_view reason);

  FabricAccess& fabric_;
  const Clock& clock_;
  std::map<PortName, OwnPort> own_ports_;
};

}  // namespace ibscope::sysfs
