#pragma once

#include <map>
#include <memory>

#include "fabric/bursts/watch_pace.h"
#include "fabric/bursts/watched_port.h"
#include "fabric/polling/background_scan.h"

namespace ibscope {

// What one watch leaves to the next.
struct WatchLoad {
  uint64_t mads = 0;
  TimePoint next_mad = TimePoint::min();
  // A MAD that got no reply in time is still in flight until the kernel gives up on it.
  std::map<Lid, TimePoint> in_flight_until = {};
};

// One watch of one switch: reads its suspect ports round after round, one MAD at a time.
class SwitchWatch final : public BackgroundScan::Reader {
 public:
  struct Services {
    Clock& clock;
    Engine& perf;
    Duration mad_timeout;
    WatchPace pace;
    const Deadline& deadline;
    WatchLoad& load;
  };

  SwitchWatch(Guid node, const Services& services) : node_(node), services_(services) {}

  // Add the feeders first, so that the switch is the last endpoint.
  void add(const Endpoint& endpoint, WatchedPort port);
  // Whether there is an exit to read, and time to read it often enough.
  bool is_worthwhile() const;
  // The group to give to read().
  const std::vector<Endpoint>& endpoints() const { return endpoints_; }

  bool read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) override;
  void keep(size_t member) override { members_[member].kept = true; }

  // Returns the readings of the endpoints that were kept.
  BurstTrace trace() const;

 private:
  struct Member {
    // It lasts from one MAD to the next, so that a redirect is remembered.
    std::unique_ptr<Batch> batch = {};
    bool answered = false;
    unsigned misses = 0;
    bool kept = false;
  };

  struct Turn {
    size_t member;
    Request request;  // Its tag is an index into `ports_`.
  };

  void ask(const Turn& turn, Duration spacing);

  const Guid node_;
  const Services services_;
  std::vector<Endpoint> endpoints_;
  std::vector<Member> members_;                        // As in `endpoints_`.
  std::vector<std::pair<WatchedPort, size_t>> ports_;  // Each with its member.
  std::vector<Turn> turns_;                            // Of one round.
  TimePoint started_;
  size_t round_ = 0;
  bool replied_ = false;  // To the MAD in flight.
};

}  // namespace ibscope
