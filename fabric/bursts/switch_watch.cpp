#include "fabric/bursts/switch_watch.h"

#include <algorithm>

namespace ibscope {
namespace {

// No other port is read while a reply is awaited, so a watch does not sit out the whole timeout.
constexpr std::chrono::milliseconds kPatienceInWatch{100};
// One MAD may be lost by chance. A node that misses another may be suffering from the watch itself.
constexpr unsigned kMissesToGiveUp = 2;

}  // namespace

void SwitchWatch::add(const Endpoint& endpoint, WatchedPort port) {
  const size_t member = std::find_if(endpoints_.begin(), endpoints_.end(),
                                     [&](const Endpoint& known) { return known.id == endpoint.id; }) -
                        endpoints_.begin();
  if (member == endpoints_.size()) {
    endpoints_.push_back(endpoint);
    members_.emplace_back();
  }
  for (Request request : port.requests()) {
    request.tag = ports_.size();
    turns_.push_back({member, request});
  }
  ports_.emplace_back(std::move(port), member);
}

bool SwitchWatch::is_worthwhile() const {
  if (endpoints_.empty() || endpoints_.back().id.guid != node_) {
    return false;
  }
  const Duration round = services_.pace.time_between_mads(turns_.size()) * std::ssize(turns_);
  return static_cast<size_t>(services_.pace.duration / round) > WatchPace::kFewestSteps;
}

bool SwitchWatch::read(std::span<const Endpoint> /*group*/, std::span<BackgroundScan::Response> responses) {
  Clock& clock = services_.clock;
  const Duration spacing = services_.pace.time_between_mads(turns_.size());
  started_ = clock.now();
  const Deadline end{std::min(started_ + services_.pace.duration, services_.deadline.time),
                     services_.deadline.stop};
  for (size_t turn = 0; members_.back().misses < kMissesToGiveUp; ++turn) {
    clock.sleep_until(std::clamp(services_.load.next_mad, started_, std::max(started_, end.time)), end.stop);
    if (end.passed(clock)) {
      break;
    }
    round_ = turn / turns_.size();
    ask(turns_[turn % turns_.size()], spacing);
  }

  for (size_t index = 0; index < members_.size(); ++index) {
    const Member& member = members_[index];
    if (member.answered && member.misses < kMissesToGiveUp) {
      responses[index] = BackgroundScan::Response::kAnswered;
    } else if (member.misses > 0) {
      responses[index] = BackgroundScan::Response::kIgnored;
    }
  }
  // The SMPs that follow leave together. With a pause on either side, no second has more than the budget.
  const TimePoint pause_end = clock.now() + spacing * std::ssize(members_);
  clock.sleep_until(std::min(pause_end, services_.deadline.time), end.stop);
  return !services_.deadline.passed(clock);
}

void SwitchWatch::ask(const Turn& turn, Duration spacing) {
  WatchLoad& load = services_.load;
  Member& member = members_[turn.member];
  const TimePoint now = services_.clock.now();
  // The spacing runs from now and not from when the turn was due: lost time is never made up in a burst.
  load.next_mad = now + spacing;
  std::erase_if(load.in_flight_until, [&](const auto& entry) { return entry.second <= now; });
  if (member.misses >= kMissesToGiveUp || load.in_flight_until.contains(turn.request.lid)) {
    return;
  }

  if (!member.batch) {
    member.batch = std::make_unique<Batch>(
        [this](const Request& request, const Reply& reply) {
          replied_ = reply.ok();
          if (replied_) {
            ports_[request.tag].first.accept(request, reply, round_);
          }
        },
        Priority::kBackground);
  }
  const size_t sent_before = member.batch->mads_sent();
  replied_ = false;
  member.batch->add(turn.request);
  const bool finished = services_.perf.run(
      *member.batch, {std::min(now + kPatienceInWatch, services_.deadline.time), services_.deadline.stop});
  const size_t sent = member.batch->mads_sent() - sent_before;
  load.mads += sent;
  load.next_mad = std::max(load.next_mad, now + spacing * static_cast<Duration::rep>(sent));
  member.answered = member.answered || replied_;
  if (!finished) {
    member.batch.reset();
  }
  // A request that more urgent ones kept from being sent is not the node's fault.
  if (!replied_ && sent > 0) {
    ++member.misses;
    load.in_flight_until[turn.request.lid] = services_.clock.now() + services_.mad_timeout;
  }
}

BurstTrace SwitchWatch::trace() const {
  BurstTrace trace{node_};
  for (const auto& [port, member] : ports_) {
    if (members_[member].kept) {
      (endpoints_[member].id.guid == node_ ? trace.exits : trace.feeders).push_back(port.trace(started_));
    }
  }
  return trace;
}

}  // namespace ibscope
