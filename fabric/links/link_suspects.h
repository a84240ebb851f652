#pragma once

#include <functional>
#include <vector>

#include "fabric/counters/sweep.h"

namespace ibscope {

// Decides from the counters which switch ports are worth a PortInfo. Ports are indexes into the topology of
// the last sweep noted.
class LinkSuspects {
 public:
  struct Choice {
    std::vector<size_t> suspect;  // The counters say that the link has changed. They stay so until settled.
    std::vector<size_t> quiet;    // The counters do not vouch for the link.
  };

  void note_sweep(const Sweep& sweep);
  // A walk settles the suspicions that arose before it started, at the nodes that answered it.
  void note_walk(TimePoint started);

  // Returns the unlinked switch ports whose turn it is to have their PortRcvPkts read. Sweeps leave them out.
  std::vector<size_t> free_ports_due() const;
  void note_free_port(size_t port, uint64_t packets_received);

  // `can_ask` says whether a node, by its index, answered the sweep.
  Choice choose(const std::function<bool(size_t)>& can_ask) const;
  void note_answer(size_t port);

 private:
  static constexpr TimePoint kNotSuspect = TimePoint::min();

  struct Evidence {
    PortId id;
    uint64_t packets = 0;
    uint64_t link_downs = 0;
    TimePoint suspect_since = kNotSuspect;
    uint32_t confirmed_in = 0;  // The last sweep in which the link carried packets or was asked about.
    uint8_t activity = 0;       // Bit n is set if the port received packets n sweeps ago.
    bool has_been_read = false;
    bool read_last_time = false;
    bool counts_packets = false;
    bool counts_link_downs = false;
  };

  void adopt(std::shared_ptr<const Topology> topology);
  void note_port(const Sweep& sweep, size_t port);
  size_t far_end(size_t port) const;
  bool may_have_been_swept_by_manager() const;

  std::shared_ptr<const Topology> topology_;
  std::vector<Evidence> ports_;
  uint32_t sweeps_ = 0;
  uint32_t read_free_ports_until_ = 0;  // A sweep's number.
  TimePoint sweep_started_;
};

}  // namespace ibscope
