// How a batch orders its requests
//
// Each LID or route has a Target, with its own queue of requests. A target with work waits in one of three
// lines:
//
//   ready_    The targets that wait for their turn, round robin.
//   resting_  Targets whose reply was "busy" or malformed. They rejoin ready_ after a short rest.
//   ahead_    Targets that go before ready_: the first round, a target in mid-turn, and add_next().
//
// A target has one request in flight until it has answered, and from then on the limit of its class. A
// timeout puts the request at the back of its queue. After a whole retry cycle of timeouts in a row (two, if
// it has ever answered), the rest of the queue is reported as silent without being sent.
//
// The engine calls has_ready() and take() to send, and then one of on_answer(), on_setback() and
// on_timeout().

#include "fabric/mad/batch.h"

#include <algorithm>

namespace ibscope {
namespace {

// During its turn, each of a node's answers is followed by its next request. Going round a thousand switches
// for each request would miss the processor's cache every time, and read a switch's ports far apart in time.
constexpr size_t kRequestsPerTurn = 32;

constexpr uint8_t kMaxSetbacks = 5;

// Nodes that are close in the list tend to fail together. So that they cannot fill the whole window, first
// requests go to this many parts of the list in turn.
constexpr size_t kPartsOfFirstRound = 16;

}  // namespace

void Batch::add(const Request& request) {
  Target& target = target_of(request);
  target.queue.push_back({request});
  ++unfinished_;
  list_if_able(target);
}

void Batch::add_next(const Request& request) {
  Target& target = target_of(request);
  push_front(target, {request});
  ++unfinished_;
  urgent_ = true;
  ahead_.push_front(&target);
  list_if_able(target);
}

void Batch::start(Limits limits) {
  limits_ = limits;
  limits_.retries = std::min(limits.retries, most_retries_);
  const size_t part_size = (ready_.size() + kPartsOfFirstRound - 1) / kPartsOfFirstRound;
  for (size_t offset = 0; offset < part_size; ++offset) {
    for (size_t node = offset; node < ready_.size(); node += part_size) {
      ahead_.push_back(ready_[node]);
    }
  }
}

bool Batch::has_ready(TimePoint now) {
  for (; !ahead_.empty(); ahead_.pop_front()) {
    const Target& target = *ahead_.front();
    if (has_room_for_next(target) && target.rest_until <= now) {
      return true;
    }
  }
  while (!resting_.empty() && resting_.front()->rest_until <= now) {
    ready_.push_back(resting_.front());
    resting_.pop_front();
  }
  for (; !ready_.empty(); ready_.pop_front()) {
    Target& target = *ready_.front();
    if (!has_room_for_next(target)) {
      target.listed = false;
    } else if (target.rest_until > now) {
      resting_.push_back(ready_.front());
    } else {
      return true;
    }
  }
  return false;
}

bool Batch::has_room_for_next(const Target& target) const {
  const bool trusted = target.has_answered && target.timeouts_in_a_row == 0;
  return target.head < target.queue.size() && target.in_flight < (trusted ? limits_.in_flight_per_node : 1);
}

const Request& Batch::next() const {
  const Target& target = *(ahead_.empty() ? ready_ : ahead_).front();
  return target.queue[target.head].request;
}

void Batch::skip_next(TimePoint now) {
  const Request request = take().request;
  --target_of(request).in_flight;
  --mads_sent_;
  finish(request, {.outcome = Outcome::kSilent, .time = now});
}

Batch::Pending Batch::take() {
  const bool in_line = ahead_.empty();
  std::deque<Target*>& line = in_line ? ready_ : ahead_;
  Target& target = *line.front();
  line.pop_front();
  urgent_ = false;
  target.listed = target.listed && !in_line;
  ++target.in_flight;
  ++mads_sent_;
  const Pending pending = target.queue[target.head++];
  // The queues of a large batch do not fit the processor's cache.
  __builtin_prefetch(target.queue.data() + std::min(target.head + 1, target.queue.size()));
  __builtin_prefetch(target.queue.data() + std::min(target.head + 3, target.queue.size()));
  list_if_able(target);
  return pending;
}

void Batch::on_answer(const Pending& pending, const Reply& reply) {
  Target& target = end_attempt(pending, true);
  // The first request is a turn of its own, so that silent nodes are found early.
  if (target.head % kRequestsPerTurn != 1 && target.head < target.queue.size()) {
    ahead_.push_back(&target);
  }
  finish(pending.request, reply);
  list_if_able(target);
}

void Batch::on_setback(Pending pending, TimePoint now, std::optional<Address> redirect) {
  Target& target = end_attempt(pending, true);
  // Only a redirect shows for certain that a Set was not carried out.
  if (++pending.setbacks > kMaxSetbacks || (pending.request.method == MadMethod::kSet && !redirect)) {
    finish(pending.request, {.outcome = Outcome::kFailed, .time = now, .retried_in_vain = true});
  } else {
    push_front(target, pending);
  }
  if (redirect) {
    target.redirect = redirect;
  } else {
    target.rest_until = now + limits_.rest_after_setback;
  }
  list_if_able(target);
}

void Batch::on_timeout(Pending pending, TimePoint now, bool overtaken) {
  Target& target = end_attempt(pending, false);
  target.singled_out = target.singled_out || overtaken;
  const Reply silence{.outcome = Outcome::kSilent, .time = now};
  // A Set is never repeated: if only its reply was lost, a second one would wipe out counts unseen.
  if (pending.timeouts++ >= limits_.retries || pending.request.method == MadMethod::kSet) {
    finish(pending.request, silence);
  } else {
    // The retry goes to the back, so that one request which is always ignored cannot make the node look dead.
    target.queue.push_back(pending);
  }
  const unsigned patience = (limits_.retries + 1) * (target.has_answered ? 2 : 1);
  while (target.timeouts_in_a_row >= patience && target.head < target.queue.size()) {
    const Request abandoned = target.queue[target.head++].request;
    finish(abandoned, silence);
  }
  list_if_able(target);
}

Batch::Target& Batch::target_of(const Request& request) {
  if (request.lid >= target_by_lid_.size()) {
    target_by_lid_.resize(request.lid + size_t{1});
  }
  Target*& target = request.route != nullptr ? target_by_route_[request.route] : target_by_lid_[request.lid];
  if (target == nullptr) {
    target = &targets_.emplace_back();
  }
  return *target;
}

Batch::Target& Batch::end_attempt(const Pending& pending, bool answered) {
  Target& target = target_of(pending.request);
  --target.in_flight;
  target.has_answered = target.has_answered || answered;
  target.singled_out = target.singled_out && !answered;
  target.timeouts_in_a_row = answered ? 0 : target.timeouts_in_a_row + 1;
  return target;
}

void Batch::finish(const Request& request, const Reply& reply) {
  --unfinished_;
  handler_(request, reply);
}

void Batch::list_if_able(Target& target) {
  if (!target.listed && target.head < target.queue.size()) {
    target.listed = true;
    ready_.push_back(&target);
  }
}

void Batch::push_front(Target& target, const Pending& pending) {
  if (target.head > 0) {
    target.queue[--target.head] = pending;
  } else {
    target.queue.insert(target.queue.begin(), pending);
  }
}

}  // namespace ibscope
