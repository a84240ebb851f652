#pragma once

#include <memory>

#include "fabric/discovery/raw_topology.h"
#include "fabric/mad/local_port.h"
#include "fabric/mad/settings.h"
#include "fabric/mad/transport.h"

namespace ibscope {

// Everything that touches rdma-core, so that tests can put a fake fabric in its place. Failures are Errors.
class Hardware {
 public:
  virtual ~Hardware() = default;
  // Lists the ports of one device, or of all if `device` is empty.
  virtual std::vector<LocalPort> local_ports(const std::string& device) = 0;
  virtual std::unique_ptr<Transport> open(const LocalPort& port, MadClass mad_class) = 0;
  virtual RawTopology walk(const LocalPort& from, const MadSettings& settings, const Deadline& deadline) = 0;
};

// The real hardware walks by starting this same program again, so main must call run_walker_if_asked().
Hardware& real_hardware();

}  // namespace ibscope
