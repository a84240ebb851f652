// How the engine works
//
// A caller wraps its Batch in a BatchHandle and waits. The first waiter becomes the driver, and repeats
// step() for every batch until its own is done; then another waiter takes over. One step:
//
//  1. Sends while the window has room and the rate limit allows, taking from the batches by priority.
//     The Batch chooses the node, and the SmpRouter an SMP's way to it. Each MAD passes the guard and gets
//     a new sequence number as its id.
//  2. Receives, with the lock released. A reply finds its attempt by that number, is classified, and goes to
//     the Batch, which finishes the request or queues it again.
//  3. Times out the oldest attempts, but only once nothing is left to read.
//
// `in_flight_` is sorted by sequence number, and has two parts:
//
//     overdue: probably sent to silent nodes | the window: expected back soon
//                                            ^ window_start_
//
// When the window is full and its oldest attempt is late, that attempt becomes overdue and frees its place.
// So silent nodes wait out their timeouts side by side, while the others are read at full speed.
//
// If the transport fails, every batch ends with that error, and the next one opens a new transport.

#include "fabric/mad/engine.h"

#include <algorithm>

#include "fabric/mad/guard.h"
#include "fabric/mad/packet.h"
#include "support/error.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

// The transport cannot be woken, so waits are short: this is how soon new batches, timers and a stop are
// noticed.
constexpr Duration kWaitSlice = 10ms;
constexpr Duration kPacedWaitSlice = 1ms;
constexpr Duration kHurryAfterJoin = 2 * kWaitSlice;
constexpr Duration kLongestRefillDelay = 1ms;
constexpr Duration kOverdueAfter = 20ms;
// The kernel reports a timeout itself, except after a failed send. We give it this long to do so.
constexpr Duration kKernelGrace = 50ms;
constexpr Duration kDrainTime = 200ms;

}  // namespace

Engine::BatchHandle::BatchHandle(Engine& engine, Batch& batch) : engine_(engine), batch_(batch) {
  if (!batch.done()) {
    engine.open();
  }
  const std::lock_guard lock(engine.mutex_);
  batch.start({.retries = engine.services_.settings.retries,
               .in_flight_per_node = engine.spec_.in_flight_per_node,
               .rest_after_setback = engine.spec_.rest_when_busy});
  const auto first_lower =
      std::find_if(engine.handles_.begin(), engine.handles_.end(),
                   [&](const BatchHandle* other) { return other->batch_.priority_ > batch.priority_; });
  engine.handles_.insert(first_lower, this);
}

Engine::BatchHandle::~BatchHandle() {
  const std::lock_guard lock(engine_.mutex_);
  std::erase(engine_.handles_, this);
  for (Attempt& attempt : engine_.in_flight_) {
    if (attempt.handle == this) {
      attempt.handle = nullptr;
    }
  }
}

Engine::Engine(MadClass mad_class, Opener opener, Services services)
    : class_(mad_class), spec_(spec_of(mad_class)), opener_(std::move(opener)), services_(services) {}

void Engine::drain() {
  std::unique_lock lock(mutex_);
  end_all_batches("shutting down");
  if (driven_) {
    return;
  }
  driven_ = true;
  const TimePoint until = services_.clock.now() + kDrainTime;
  while (!in_flight_.empty() && services_.clock.now() < until) {
    step(lock, until);
  }
  driven_ = false;
}

void Engine::open() {
  const std::lock_guard lock(mutex_);
  if (!transport_) {
    transport_ = opener_();
  }
}

bool Engine::wait(BatchHandle& handle, const Deadline& deadline) {
  std::unique_lock lock(mutex_);
  const auto must_wait = [&] {
    return !handle.batch_.done() && handle.failure_.empty() && !deadline.passed(services_.clock);
  };
  if (driven_) {
    last_joined_ = services_.clock.now();
  }
  while (must_wait() && driven_) {
    progress_.wait_for(lock, kWaitSlice);
  }
  if (!driven_) {
    driven_ = true;
    while (must_wait()) {
      step(lock, deadline.time);
    }
    driven_ = false;
    progress_.notify_all();
  }
  if (!handle.failure_.empty()) {
    throw Error(handle.failure_);
  }
  return handle.batch_.done();
}

void Engine::step(std::unique_lock<std::mutex>& lock, TimePoint until) {
  try {
    if (!transport_) {
      transport_ = opener_();
    }
    TimePoint now = services_.clock.now();
    // A caller that has just joined may be one that asks every moment, and each request waits out a slice.
    const bool hurried = !send_all_that_may_go(now) || now < last_joined_ + kHurryAfterJoin;
    const Duration slice = hurried ? kPacedWaitSlice : kWaitSlice;
    const Duration wait = std::clamp<Duration>(std::min(until, first_expiry()) - now, 0ms, slice);
    bool arrived = receive_one(lock, wait, now);
    while (arrived && refill_can_wait(now)) {
      arrived = receive_one(lock, kLongestRefillDelay, now);
    }
    // Attempts time out only when nothing is left to read: a reply may have waited while nobody was driving.
    while (!arrived && first_expiry() <= now) {
      time_out(in_flight_.begin(), now);
    }
  } catch (const std::exception& error) {
    if (!lock.owns_lock()) {
      lock.lock();
    }
    end_all_batches(error.what());
    in_flight_.clear();
    overdue_ = 0;
    transport_.reset();
  }
}

bool Engine::receive_one(std::unique_lock<std::mutex>& lock, Duration wait, TimePoint& now) {
  Received received;
  Transport& transport = *transport_;
  lock.unlock();
  const bool arrived = transport.receive(received, wait);
  lock.lock();
  now = services_.clock.now();
  if (arrived) {
    on_reply(received, now);
  }
  return arrived;
}

// Whether to receive more replies before refilling the window. Requests that leave together cost fewer
// wake-ups than one after each reply, which matters only while replies come quickly.
bool Engine::refill_can_wait(TimePoint now) {
  return spec_.is_general_service() && in_flight_.size() - overdue_ > (window() + 1) / 2 &&
         now - first_from(window_start_)->sent < kLongestRefillDelay &&
         std::none_of(handles_.begin(), handles_.end(),
                      [](const BatchHandle* handle) { return handle->batch_.urgent_; });
}

// Returns false if the rate limit held something back.
bool Engine::send_all_that_may_go(TimePoint now) {
  for (BatchHandle* handle : handles_) {
    if (spec_.gives_way &&
        (services_.pacer.is_sweeping() || (!in_flight_.empty() && in_flight_.back().handle != handle))) {
      continue;
    }
    while (window_has_room(now) && handle->batch_.has_ready(now)) {
      if (needs_router(handle->batch_.next()) &&
          services_.router.holds_back(handle->batch_.next().lid, now)) {
        handle->batch_.skip_next(now);
        continue;
      }
      if (!services_.pacer.try_take(now)) {
        return false;
      }
      send(*handle, now);
    }
  }
  return true;
}

bool Engine::window_has_room(TimePoint now) {
  if (in_flight_.size() - overdue_ < window()) {
    return true;
  }
  const auto oldest = first_from(window_start_);
  // A request that later ones have overtaken went to a silent node, and many such may be overdue. When
  // nothing answers, the trouble is near us and more requests would add to it, so the limit is lower.
  const size_t cap = spec_.max_overdue;
  const bool expected = oldest->silence_expected;
  const size_t max_overdue = expected || oldest->sequence < newest_answered_ ? cap : std::min(cap, window());
  // An SMP becomes overdue only after kOverdueAfter, even if silence is expected, so SMPs never leave in a
  // burst.
  const bool waited = (spec_.is_general_service() && expected) || now - oldest->sent >= kOverdueAfter;
  if (overdue_ >= max_overdue || !waited) {
    return false;
  }
  window_start_ = oldest->sequence + 1;
  ++overdue_;
  return true;
}

void Engine::send(BatchHandle& handle, TimePoint now) {
  const MadSettings& settings = services_.settings;
  const Batch::Pending pending = handle.batch_.take();
  Request request = pending.request;
  const Batch::Target& target = handle.batch_.target_of(request);
  const bool routed = needs_router(request);
  SmpDestination destination{.port_guid =
                                 request.route != nullptr ? request.route->port_guid : target.port_guid};
  if (routed) {
    destination = services_.router.choose(request.lid);
    request.route = destination.route.get();
  }
  // Each attempt has its own id: the kernel refuses one that it still holds, and a late reply must not match.
  const uint64_t sequence = next_sequence_++;
  const Mad mad =
      encode_request(class_, request, static_cast<uint32_t>(sequence),
                     spec_.key_offset ? settings.keys.find(class_, destination.port_guid) : Key());
  require_permitted(mad, settings);
  transport_->send(target.redirect ? *target.redirect : default_address(class_, request, settings), mad,
                   settings.timeout);
  in_flight_.push_back({sequence, &handle, pending, now, handle.batch_.expects_silence(target), routed,
                        request.route != nullptr});
  services_.observer.sent(class_, request.method);
}

void Engine::on_reply(const Received& received, TimePoint now) {
  if (received.length < mad_header::kBytes) {
    services_.observer.received(class_, ReplyKind::kMalformed);
    return;
  }
  const uint32_t age = static_cast<uint32_t>(next_sequence_) - mad_header::kTransactionLow.read(received.mad);
  const uint64_t sequence = next_sequence_ - age;
  const auto found = first_from(sequence);
  if (found == in_flight_.end() || found->sequence != sequence) {
    if (received.error == 0) {
      services_.observer.received(class_, ReplyKind::kLate);
    }
    return;
  }
  if (received.error != 0) {
    time_out(found, now);
    return;
  }

  newest_answered_ = std::max(newest_answered_, found->sequence);
  const Attempt attempt = remove(found);
  const ReplyKind kind = classify_reply(class_, attempt.pending.request, received);
  services_.observer.received(class_, kind);
  services_.observer.round_trip(class_, now - attempt.sent);
  if (attempt.routed) {
    services_.router.note_answer(attempt.pending.request.lid, attempt.directed);
  }
  if (attempt.handle == nullptr) {
    return;
  }
  services_.observer.answered(class_, attempt.pending.request, kind, data_of(class_, received.mad), now);
  Batch& batch = attempt.handle->batch_;
  if (kind == ReplyKind::kOk) {
    batch.on_answer(attempt.pending,
                    {Outcome::kOk, data_of(class_, received.mad), now, attempt.sent, attempt.directed});
  } else if (kind == ReplyKind::kUnsupported || kind == ReplyKind::kRejected) {
    const Outcome outcome = kind == ReplyKind::kUnsupported ? Outcome::kUnsupported : Outcome::kFailed;
    batch.on_answer(attempt.pending, {.outcome = outcome, .time = now});
  } else {
    batch.on_setback(
        attempt.pending, now,
        kind == ReplyKind::kRedirect ? redirect_address(data_of(class_, received.mad)) : std::nullopt);
  }
  if (batch.done()) {
    progress_.notify_all();
  }
}

void Engine::time_out(const Attempts::iterator& attempt, TimePoint now) {
  const bool overtaken = attempt->sequence < newest_answered_;
  const Attempt ended = remove(attempt);
  services_.observer.timed_out(class_);
  if (ended.routed) {
    const bool unexpected = !ended.silence_expected && ended.handle != nullptr &&
                            ended.handle->batch_.is_first_timeout(ended.pending.request);
    services_.router.note_timeout(ended.pending.request.lid, ended.directed, unexpected, now);
  }
  if (ended.handle != nullptr) {
    ended.handle->batch_.on_timeout(ended.pending, now, overtaken);
  }
}

Engine::Attempts::iterator Engine::first_from(uint64_t sequence) {
  // Replies mostly come in order.
  if (in_flight_.empty() || in_flight_.front().sequence >= sequence) {
    return in_flight_.begin();
  }
  return std::partition_point(in_flight_.begin(), in_flight_.end(),
                              [sequence](const Attempt& attempt) { return attempt.sequence < sequence; });
}

Engine::Attempt Engine::remove(const Attempts::iterator& attempt) {
  if (attempt->sequence < window_start_) {
    --overdue_;
  }
  const Attempt removed = *attempt;
  in_flight_.erase(attempt);
  return removed;
}

TimePoint Engine::first_expiry() const {
  return in_flight_.empty() ? TimePoint::max()
                            : in_flight_.front().sent + services_.settings.timeout + kKernelGrace;
}

void Engine::end_all_batches(const std::string& reason) {
  for (BatchHandle* handle : handles_) {
    if (!handle->batch_.done()) {
      handle->failure_ = reason;
    }
  }
  handles_.clear();
  for (Attempt& attempt : in_flight_) {
    attempt.handle = nullptr;
  }
}

}  // namespace ibscope
