#pragma once

#include <map>

#include "fabric/access.h"
#include "fabric/links/link_readings.h"
#include "fabric/links/link_suspects.h"
#include "fabric/mad/smp_attributes.h"
#include "fabric/polling/attribute_probe.h"

namespace ibscope {

// Keeps up with the links between walks: after each sweep it asks the switches about the ports that
// LinkSuspects chooses. Not thread-safe.
class LinkWatch {
 public:
  struct Result {
    std::vector<LinkReading> changes;
    std::vector<size_t> unanswered;  // The suspect ports whose switch gave no PortInfo.
    bool read_every_switch = true;
  };

  // `last_walk` may be null.
  Result look(const Sweep& sweep, const LastWalk* last_walk, Engines engines, TimePoint now,
              const Deadline& deadline);

 private:
  class Round;
  struct SwitchMemory {
    std::optional<PortCapabilities> capabilities;
    AttributeProbe port_info;
    AttributeProbe free_ports;
  };

  LinkSuspects suspects_;
  std::map<Guid, SwitchMemory> switches_;
};

}  // namespace ibscope
