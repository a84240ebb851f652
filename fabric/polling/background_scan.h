#pragma once

#include <map>
#include <span>

#include "fabric/counters/sweep.h"
#include "fabric/mad/engine.h"
#include "fabric/polling/attribute_probe.h"

namespace ibscope {

// Takes a slow reader round the fabric, a group of endpoints at a time. It leaves out those that are silent,
// and lets the reader keep only what came from the node that the topology names.
class BackgroundScan {
 public:
  enum class Response : uint8_t { kNotAsked, kAnswered, kIgnored, kRefused };

  class Reader {
   public:
    virtual ~Reader() = default;
    // Sets each endpoint's response, and holds what it read aside. False if the deadline came first.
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

  // `first_pause` is for an endpoint that ignores two runs in a row.
  BackgroundScan(const Clock& clock, Duration first_pause) : clock_(clock), first_pause_(first_pause) {}

  Result run(const Scope& scope, Reader& reader);

 private:
  using ProbeKey = std::pair<PortId, Lid>;  // At a new LID, an endpoint starts afresh.

  std::vector<Endpoint> due_endpoints(const Scope& scope);
  void visit(std::span<const Endpoint> group, const Scope& scope, Reader& reader, Result& result);
  void note_response(const Endpoint& endpoint, Response response);

  const Clock& clock_;
  const Duration first_pause_;
  std::map<ProbeKey, AttributeProbe> probes_;
  PortId resume_at_;
};

}  // namespace ibscope
