#pragma once

#include <map>
#include <span>

#include "fabric/counters/sweep.h"
#include "fabric/mad/engine.h"
#include "fabric/polling/attribute_probe.h"

namespace ibscope {

// Runs a slow reader over the fabric, a group of endpoints at a time. It skips silent endpoints, and verifies
// by SMP who answered before it lets the reader keep a result.
class BackgroundScan {
 public:
  enum class Response : uint8_t { kNotAsked, kAnswered, kIgnored, kRefused };

  class Reader {
   public:
    virtual ~Reader() = default;
    // Reads the group and sets each endpoint's response, but holds the results until keep(). Returns false if
    // the deadline came first.
    virtual bool read(std::span<const Endpoint> group, std::span<Response> responses) = 0;
    // Accepts what was read from this member of the last group.
    virtual void keep(size_t member) = 0;
  };

  struct Scope {
    const Topology& topology;
    const Sweep* sweep;  // The latest, if there is one.
    Engine* smp;         // Null if SMPs are not allowed: LIDs are then taken on trust.
    const Deadline& deadline;
  };

  struct Result {
    bool finished = true;  // If not, the next run starts where this one stopped.
    bool lid_changed_hands = false;
    size_t endpoints_kept = 0;
  };

  // An endpoint that ignores two runs in a row is skipped for `first_pause`, and then for ever longer.
  BackgroundScan(const Clock& clock, Duration first_pause) : clock_(clock), first_pause_(first_pause) {}

  Result run(const Scope& scope, Reader& reader);

  // In place of run(), for a reader that chooses its own group, among the endpoints that are due.
  bool is_due(const Endpoint& endpoint) const;
  void visit(std::span<const Endpoint> group, const Scope& scope, Reader& reader, Result& result);

 private:
  using ProbeKey = std::pair<PortId, Lid>;  // At a new LID, an endpoint starts afresh.

  std::vector<Endpoint> due_endpoints(const Scope& scope);
  void note_response(const Endpoint& endpoint, Response response);

  const Clock& clock_;
  const Duration first_pause_;
  std::map<ProbeKey, AttributeProbe> probes_;
  PortId resume_at_;
};

}  // namespace ibscope
