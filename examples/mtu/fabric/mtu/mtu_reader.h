#pragma once

#include <map>

#include "fabric/polling/background_scan.h"

namespace ibscope {

// The mtu collector's result.
struct MtuReading {
  std::shared_ptr<const Topology> topology;
  std::map<size_t, std::optional<unsigned>> bytes_by_port = {};  // Unknown where a port gave no valid answer.
};

// Asks the ports of adapters and routers for their links' MTU.
class MtuReader final : public BackgroundScan::Reader {
 public:
  MtuReader(std::shared_ptr<const Topology> topology, Engine& smp, const Deadline& deadline);

  bool read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) override;
  void keep(size_t member) override;
  const MtuReading& reading() const { return reading_; }

 private:
  MtuReading reading_;
  Engine& smp_;
  const Deadline& deadline_;
  // Port and MTU by member of the last group. They wait here until the scan has confirmed who answered.
  std::map<size_t, std::pair<size_t, unsigned>> unconfirmed_;
};

}  // namespace ibscope
