// Which links to ask about after a sweep
//
// A link that carries packets and has not counted a link-down is as it was, and costs no SMP. A link is
// *suspect* if it has counted one, if a node on it has fallen silent, or if it should be down and has
// received packets: the subnet manager sends some over every link that comes up.
//
// LinkDownedCounter can be stuck, and need not count a port that was disabled. So some *quiet* links are
// asked about too: those that have just stopped carrying packets, those whose counter is stuck, those that
// are not yet Active, and a few of the others in turn, the longest unconfirmed first. After a change the
// subnet manager sends packets over every link that is up, which leaves the one that is not at the head of
// that queue.

#include "fabric/links/link_suspects.h"

#include <algorithm>
#include <bit>

#include "fabric/analysis/links.h"

namespace ibscope {
namespace {

// For each sweep.
constexpr size_t kMostUnvouched = 2048;
constexpr size_t kIdleInTurn = 32;
constexpr size_t kDownInTurn = 8;

// Each port's rank, the lowest first, and its index.
using Ranked = std::vector<std::pair<int64_t, size_t>>;

void add_first(Ranked ranked, size_t most, std::vector<size_t>& ports) {
  const auto end = ranked.begin() + static_cast<ptrdiff_t>(std::min(most, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  std::for_each(ranked.begin(), end, [&](const auto& entry) { ports.push_back(entry.second); });
}

}  // namespace

size_t LinkSuspects::far_end(size_t port) const {
  return cabled_peer(*topology_, port).value_or(port);
}

void LinkSuspects::adopt(std::shared_ptr<const Topology> topology) {
  std::vector<Evidence> ports;
  ports.reserve(topology->ports().size());
  auto old = ports_.begin();
  for (const Port& port : topology->ports()) {
    old = std::find_if(old, ports_.end(), [&](const Evidence& evidence) { return evidence.id >= port.id; });
    if (old == ports_.end() || old->id != port.id) {
      ports.push_back({.id = port.id});
      continue;
    }
    ports.push_back(*old);
    // A walk may have caught a link in the middle of a flap, whose counters have been dealt with since.
    if (const Port& before = topology_->ports()[old - ports_.begin()];
        before.link != port.link || before.rate != port.rate) {
      ports.back().suspect_since = sweep_started_;
    }
  }
  ports_ = std::move(ports);
  topology_ = std::move(topology);
}

void LinkSuspects::note_sweep(const Sweep& sweep) {
  sweep_started_ = sweep.started;
  if (sweep.topology != topology_) {
    adopt(sweep.topology);
  }
  ++sweeps_;
  for (size_t port = 0; port < ports_.size(); ++port) {
    note_port(sweep, port);
  }
  if (may_have_been_swept_by_manager()) {
    read_free_ports_until_ = sweeps_ + 1;
  }
}

// A new link makes the subnet manager send packets over every link, so there is none while the idle links
// between switches stay idle. Its sweep may span several of ours.
bool LinkSuspects::may_have_been_swept_by_manager() const {
  size_t were_idle = 0;
  size_t woke = 0;
  for (size_t port = 0; port < ports_.size(); ++port) {
    const size_t far = far_end(port);
    const unsigned activity = ports_[port].activity | ports_[far].activity;
    if (port < far && (activity & 2U) == 0 && ports_[port].counts_packets && ports_[far].counts_packets &&
        topology_->ports()[port].link == LinkStatus::kUp && topology_->node_of(port).is_switch() &&
        topology_->node_of(far).is_switch()) {
      ++were_idle;
      woke += activity & 1U;
    }
  }
  return sweeps_ == 1 || 8 * woke >= were_idle;
}

void LinkSuspects::note_port(const Sweep& sweep, size_t port) {
  Evidence& evidence = ports_[port];
  const PortSample& sample = sweep.ports[port];
  const bool read = !sample.totals.known().empty();
  const uint64_t packets = sample.totals.get(Counter::kRcvPackets).value_or(evidence.packets);
  const uint64_t link_downs = sample.totals.get(Counter::kLinkDowned).value_or(evidence.link_downs);
  const bool received = evidence.has_been_read && packets != evidence.packets;
  const bool down = topology_->ports()[port].link == LinkStatus::kDown;
  const bool fell_silent = evidence.read_last_time && !read && sweep.finished && sweep.was_to_read(port);

  Evidence& far = ports_[far_end(port)];
  if (fell_silent || (down && received) || (evidence.has_been_read && link_downs != evidence.link_downs)) {
    evidence.suspect_since = far.suspect_since = sweep_started_;
  }
  if (received) {
    evidence.confirmed_in = far.confirmed_in = sweeps_;
  }
  evidence.packets = packets;
  evidence.link_downs = link_downs;
  evidence.activity = static_cast<uint8_t>(evidence.activity << 1 | (received ? 1 : 0));
  evidence.has_been_read = evidence.has_been_read || read;
  evidence.read_last_time = read;
  evidence.counts_packets = read && !sample.saturated.has(Counter::kRcvPackets);
  evidence.counts_link_downs =
      sample.totals.known().has(Counter::kLinkDowned) && !sample.saturated.has(Counter::kLinkDowned);
}

void LinkSuspects::note_walk(TimePoint started) {
  for (size_t port = 0; port < ports_.size(); ++port) {
    if (ports_[port].suspect_since < started && topology_->node_of(port).presence == Presence::kSeen) {
      ports_[port].suspect_since = kNotSuspect;
    }
  }
}

std::vector<size_t> LinkSuspects::free_ports_due() const {
  std::vector<size_t> due;
  for (size_t port = 0; port < ports_.size() && sweeps_ <= read_free_ports_until_; ++port) {
    // Half of them after each sweep is enough to see a new link within two.
    if (topology_->ports()[port].link == LinkStatus::kNone && topology_->node_of(port).is_switch() &&
        (ports_[port].id.number + sweeps_) % 2 == 0) {
      due.push_back(port);
    }
  }
  return due;
}

void LinkSuspects::note_free_port(size_t port, uint64_t packets_received) {
  Evidence& evidence = ports_[port];
  if (packets_received != evidence.packets) {
    evidence.suspect_since = sweep_started_;
  }
  evidence.packets = packets_received;
}

LinkSuspects::Choice LinkSuspects::choose(const std::function<bool(size_t)>& can_ask) const {
  const auto is_askable = [&](size_t port) {
    return topology_->node_of(port).is_switch() && can_ask(topology_->node_index_of(port));
  };
  Choice choice;
  Ranked unvouched;
  Ranked idle;
  Ranked down;
  for (size_t port = 0; port < ports_.size(); ++port) {
    const Evidence& evidence = ports_[port];
    const Port& known = topology_->ports()[port];
    const size_t far = far_end(port);
    // Both ends of a link that was down are asked, since either may have been cabled elsewhere.
    if (!is_askable(port) || (far < port && is_askable(far) && known.link != LinkStatus::kDown)) {
      continue;
    }
    const unsigned activity = evidence.activity | ports_[far].activity;
    const bool still = (activity & 1U) == 0;
    if (evidence.suspect_since != kNotSuspect) {
      choice.suspect.push_back(port);
    } else if (known.link == LinkStatus::kDown) {
      down.emplace_back(evidence.confirmed_in, port);
    } else if (known.link == LinkStatus::kNone) {
      continue;
    } else if (is_up_but_not_active(known) || !evidence.counts_link_downs ||
               (still && (activity & 2U) != 0)) {
      unvouched.emplace_back(-std::popcount(activity), port);
    } else if (still && sweeps_ > 1) {
      idle.emplace_back(evidence.confirmed_in, port);
    }
  }
  add_first(std::move(unvouched), kMostUnvouched, choice.quiet);
  add_first(std::move(idle), kIdleInTurn, choice.quiet);
  add_first(std::move(down), kDownInTurn, choice.quiet);
  return choice;
}

void LinkSuspects::note_answer(size_t port) {
  for (const size_t end : {port, far_end(port)}) {
    ports_[end].suspect_since = kNotSuspect;
    ports_[end].confirmed_in = sweeps_;
  }
}

}  // namespace ibscope
