#pragma once

#include <climits>
#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "fabric/mad/request.h"
#include "fabric/mad/transport.h"

namespace ibscope {

enum class Priority : uint8_t {
  kSweep,
  kBackground,
  kProbe,  // For nodes that are expected to stay silent.
};

// A set of requests for an Engine, and the order in which they go: in turns across nodes, a few at a time to
// each. A node that stays silent costs one request's attempts, however many were meant for it.
class Batch {
 public:
  // Called once for each request that finishes, one call at a time, perhaps on another caller's thread. It
  // may add requests to the batch, and must neither throw nor use the engine.
  using Handler = std::function<void(const Request&, const Reply&)>;

  explicit Batch(Handler handler, Priority priority = Priority::kSweep)
      : handler_(std::move(handler)), priority_(priority) {}

  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  void add(const Request& request);
  // Adds a request that goes ahead of everything else that waits, and without delay.
  void add_next(const Request& request);

  // Lowers the retries of this batch, where each ignored MAD may raise a trap. Call it before the batch runs.
  void limit_retries(unsigned retries) { most_retries_ = retries; }

  // Says whose key the requests to this LID carry. SMPs need no such call, since the router knows.
  void use_key_of(Guid port_guid, Lid lid) { target_of({.lid = lid}).port_guid = port_guid; }

  bool done() const { return unfinished_ == 0; }
  // Counts retries too. Ask only while no engine has the batch.
  size_t mads_sent() const { return mads_sent_; }

 private:
  friend class Engine;

  struct Pending {
    Request request;
    uint8_t timeouts = 0;
    uint8_t setbacks = 0;  // Busy, malformed and redirect replies.
  };

  struct Target {
    std::vector<Pending> queue;
    size_t head = 0;
    unsigned in_flight = 0;
    unsigned timeouts_in_a_row = 0;
    bool has_answered = false;
    bool singled_out = false;  // Its last request timed out while other nodes answered.
    bool listed = false;       // In `ready_` or `resting_`.
    TimePoint rest_until;
    std::optional<Address> redirect;
    Guid port_guid = 0;
  };

  struct Limits {
    unsigned retries = 0;
    unsigned in_flight_per_node = 1;
    Duration rest_after_setback = {};
  };

  void start(Limits limits);
  bool has_ready(TimePoint now);
  // The caller of these three must have seen has_ready() return true.
  const Request& next() const;
  Pending take();
  // Reports the next request as silent, without its being sent.
  void skip_next(TimePoint now);

  bool expects_silence(const Target& target) const {
    return priority_ == Priority::kProbe || target.singled_out;
  }
  bool is_first_timeout(const Request& request) { return target_of(request).timeouts_in_a_row == 0; }

  // The engine ends each attempt with exactly one of these calls.
  void on_answer(const Pending& pending, const Reply& reply);
  void on_setback(Pending pending, TimePoint now, std::optional<Address> redirect);
  void on_timeout(Pending pending, TimePoint now, bool overtaken);

  // Adds the target if it is new.
  Target& target_of(const Request& request);
  bool has_room_for_next(const Target& target) const;
  Target& end_attempt(const Pending& pending, bool answered);
  void finish(const Request& request, const Reply& reply);
  void list_if_able(Target& target);
  static void push_front(Target& target, const Pending& pending);

  Handler handler_;
  Priority priority_;
  Limits limits_;
  unsigned most_retries_ = UINT_MAX;
  std::deque<Target> targets_;
  // Indexed by LID. Each MAD needs several lookups, which is too many for a hash table.
  std::vector<Target*> target_by_lid_;
  std::unordered_map<const DirectedRoute*, Target*> target_by_route_;
  std::deque<Target*> ahead_;  // Nodes that go before those in `ready_`, where they also keep their place.
  std::deque<Target*> ready_;
  std::deque<Target*> resting_;
  size_t unfinished_ = 0;
  size_t mads_sent_ = 0;
  bool urgent_ = false;  // From add_next() until a request is taken.
};

}  // namespace ibscope
