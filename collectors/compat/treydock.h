#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "metrics/snapshot.h"

namespace ibscope {

class CounterColumns;
class Topology;

namespace compat {

struct TreydockRows;

// One topology under the names of treydock's infiniband_exporter. Its labels are rendered once, and shared by
// the snapshots of several collectors, which may outlive it.
class Treydock {
 public:
  // Takes an index into the topology's ports. It runs during scrapes, like a Column's function.
  using PortValue = std::function<std::optional<metrics::Value>(size_t port)>;

  explicit Treydock(std::shared_ptr<const Topology> topology);

  // The info, uplink_info and rate families.
  void add_links(metrics::Snapshot& snapshot) const;
  // Of a sweep of this topology.
  void add_counters(const CounterColumns& columns, metrics::Snapshot& snapshot) const;
  // One counter of PortRcvErrorDetails, by its place in the attribute.
  void add_receive_error_detail(size_t position, const PortValue& value, metrics::Snapshot& snapshot) const;

 private:
  void add_port_counter(std::string_view name, std::string_view help, const PortValue& value,
                        metrics::Snapshot& snapshot) const;

  std::shared_ptr<const Topology> topology_;
  std::shared_ptr<const TreydockRows> switches_;
  std::shared_ptr<const TreydockRows> adapters_;
};

}  // namespace compat
}  // namespace ibscope
