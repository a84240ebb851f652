#pragma once

#include <map>

#include "fabric/counters/sweep.h"
#include "fabric/mad/engine.h"
#include "fabric/sm/sm_report.h"
#include "support/backoff.h"

namespace ibscope {

// Follows the subnet managers from one look to the next.
class SmWatch {
 public:
  // How long a subnet manager that has gone is still reported, as down.
  static constexpr std::chrono::hours kRememberFor{24};

  struct Scope {
    const Topology& topology;
    const Sweep* sweep;  // The latest, if there is one.
    Engine& smp;
    Lid own_lid;
    const Deadline& deadline;
  };

  explicit SmWatch(const Clock& clock) : clock_(clock) {}

  // Throws Error if the deadline comes first.
  SmReport look(const Scope& scope);

 private:
  struct Known {
    TimePoint last_sign;  // When it last answered, or a port pointed to it.
    Backoff backoff = {};
  };

  void update_candidates(const Scope& scope, const std::vector<Endpoint>& endpoints);
  std::optional<Lid> ask_own_master_lid(const Scope& scope);
  void ask(const Scope& scope, const std::vector<Endpoint>& endpoints, SmReport& report);
  void count_masters(SmReport& report);

  const Clock& clock_;
  std::map<PortId, Known> known_;
  Backoff own_port_backoff_;
  std::optional<Guid> last_master_;
  uint64_t master_changes_ = 0;
};

}  // namespace ibscope
