#pragma once

#include <vector>

#include "fabric/counters/sweep.h"
#include "fabric/mad/smp_attributes.h"
#include "fabric/model/topology.h"

namespace ibscope {

// What answers at one LID: a switch, or one port of another node.
struct Contact {
  PortId id;  // A switch goes by its port 0.
  Guid port_guid = 0;
  Lid lid = 0;
  bool runs_subnet_manager = false;
  std::vector<size_t> ports = {};  // The pollable ones, as indexes into the topology. Never empty.

  bool is_switch() const { return id.number == 0; }
  bool is_described_by(const NodeInfo& info) const {
    return info.node_guid == id.guid && (is_switch() || info.port_guid == port_guid);
  }
};

// Sorted by id.
std::vector<Contact> contacts_of(const Topology& topology);

// Whether the sweep, which may be null or of another topology, tried this contact and read none of its ports.
bool was_missed(const Contact& contact, const Topology& topology, const Sweep* sweep);

// A pause that doubles with each failure in a row.
class GrowingPause {
 public:
  struct Limits {
    Duration first;
    Duration longest;
    unsigned failures_forgiven = 0;
  };

  bool is_over(TimePoint now) const { return now >= until_; }
  unsigned failures() const { return failures_; }
  void fail(TimePoint now, const Limits& limits);

 private:
  TimePoint until_ = TimePoint::min();
  unsigned failures_ = 0;
};

}  // namespace ibscope
