#pragma once

#include "fabric/access.h"
#include "fabric/polling/attribute_probe.h"
#include "fabric/sysfs/device.h"

namespace ibscope::sysfs {

// Asks this host's own ports for their 64-bit error and wait counters, which sysfs does not show. Having no
// access is the ordinary case, so a failure only means that there are no values.
class WideReader {
 public:
  using PortName = std::pair<std::string, uint32_t>;  // Device and number.

  WideReader(FabricAccess& fabric, const Clock& clock) : fabric_(fabric), clock_(clock) {}

  // The `unread` devices are not asked, and what is known of them is kept.
  std::map<PortName, CounterValues> read(const std::vector<Device>& devices, const Deadline& deadline,
                                         const std::vector<UnreadDevice>& unread = {});

 private:
  struct OwnPort {
    Guid guid = 0;
    Lid lid = 0;                          // 0 while the port cannot be asked.
    std::optional<LocalPort> umad = {};   // Set once it is known to be the port that sysfs shows.
    std::optional<CounterSet> wide = {};  // The 64-bit counters, once ClassPortInfo has been read.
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
