#include "fabric/counters/quarantine.h"

#include <algorithm>

#include "fabric/polling/identity_check.h"
#include "support/error.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

// Few enough to be overdue all at once with room to spare, so that they never hold up a sweep.
constexpr size_t kMaxProbesPerRound = 128;
constexpr size_t kMaxSmpsPerRound = 12;
constexpr size_t kMaxProbesInOutage = 16;
// On a fabric with keys, every SMP that is ignored raises a trap.
constexpr Duration kGapAfterIgnoredSmp = 10min;

}  // namespace

Quarantine::Round::Round()
    : batch(
          [this](const Request& request, const Reply& reply) {
            Probe& probe = probes[request.tag];
            probe.answered = request.attribute == smp_attribute::kNodeInfo
                                 ? is_identity_of(probe.agent, reply)
                                 : reply.outcome != Outcome::kSilent;
          },
          Priority::kProbe) {}

void Quarantine::add(Agent& agent) {
  Agent::Absence& absence = agent.absence;
  const Duration gap = absence.setbacks == 0 ? 0s : 1s * (1U << std::min(absence.setbacks - 1, 10U));
  absence.next_probe = clock_.now() + std::min<Duration>(gap, kLongestProbeGap);
  ++absence.setbacks;
  agent.quarantined = true;
}

void Quarantine::set_outage(bool outage, const LocalPort& own_port) {
  outage_ = outage;
  own_guid_ = own_port.node_guid;
  const Topology& topology = endpoints_.topology();
  const std::optional<size_t> port = topology.find_port({own_guid_, static_cast<uint8_t>(own_port.number)});
  neighbour_ = port ? topology.ports()[*port].peer.value_or(PortId()).guid : 0;
}

void Quarantine::start_probes(Engines engines) {
  const TimePoint now = clock_.now();
  std::vector<Agent*> due;
  std::vector<Agent*> suspects;
  for (Agent& agent : endpoints_.agents()) {
    if (!agent.quarantined || agent.ports.empty()) {
      continue;
    }
    if (outage_ && agent.id.guid == neighbour_) {
      agent.absence.next_probe = {};
    }
    if (agent.absence.next_probe <= now) {
      due.push_back(&agent);
    }
    if (agent.absence.sweeps_unanswered >= kSweepsUntilUnreachable && agent.absence.next_smp <= now &&
        settings_.allow_smps && !outage_) {
      suspects.push_back(&agent);
    }
  }
  std::stable_sort(due.begin(), due.end(), [](const Agent* left, const Agent* right) {
    return left->absence.next_probe < right->absence.next_probe;
  });
  backlog_ = !outage_ && (due.size() > kMaxProbesPerRound || suspects.size() > kMaxSmpsPerRound);
  due.resize(std::min(due.size(), outage_ ? kMaxProbesInOutage : kMaxProbesPerRound));
  suspects.resize(std::min(suspects.size(), kMaxSmpsPerRound));

  const auto start = [](std::optional<Round>& round, Engine& engine, const std::vector<Agent*>& agents,
                        uint16_t attribute) {
    if (round || agents.empty()) {
      return;
    }
    engine.open();
    round.emplace();
    for (const Agent* agent : agents) {
      round->batch.add({.lid = agent->lid, .attribute = attribute, .tag = round->probes.size()});
      round->probes.push_back({agent->id});
    }
    round->job.emplace(engine, round->batch);
  };
  start(perf_round_, engines.perf, due, perf_attribute::kClassPortInfo);
  start(smp_round_, engines.smp, suspects, smp_attribute::kNodeInfo);
}

bool Quarantine::finish_probes(const Deadline& deadline) {
  // Each engine advances only while someone waits on it, so the two rounds share the time.
  const TimePoint now = clock_.now();
  const Deadline first{smp_round_ ? now + (deadline.time - now) / 2 : deadline.time, deadline.stop};
  const bool perf_done = finish(perf_round_, first, &Quarantine::take_in_perf);
  return finish(smp_round_, deadline, &Quarantine::take_in_smp) && perf_done;
}

bool Quarantine::finish(std::optional<Round>& round, const Deadline& deadline,
                        void (Quarantine::*take_in)(Agent&, bool)) {
  if (!round) {
    return true;
  }
  try {
    if (round->job && !round->job->wait(deadline)) {
      return false;
    }
  } catch (const Error&) {
    // Our own handle failed, which says nothing about the agents. The next sweep reports it.
    round->probes.clear();
    backlog_ = false;
  }
  for (const Round::Probe& probe : round->probes) {
    if (Agent* agent = endpoints_.find(probe.agent); agent != nullptr && agent->quarantined) {
      (this->*take_in)(*agent, probe.answered);
    }
  }
  round.reset();
  return true;
}

void Quarantine::take_in_perf(Agent& agent, bool answered) {
  if (!answered) {
    add(agent);
    return;
  }
  agent.quarantined = false;
  if (outage_ && agent.id.guid != own_guid_) {
    outage_ = false;
    for (Agent& other : endpoints_.agents()) {
      other.quarantined = false;
      other.absence = {};
    }
  }
}

void Quarantine::take_in_smp(Agent& agent, bool answered) {
  agent.absence.answers_smps = answered;
  agent.absence.next_smp = clock_.now() + (answered ? kLongestProbeGap : kGapAfterIgnoredSmp);
}

std::vector<std::optional<bool>> Quarantine::reachability() const {
  const std::vector<Node>& nodes = endpoints_.topology().nodes();
  std::vector<std::optional<bool>> reachable(nodes.size());
  if (outage_) {
    return reachable;
  }
  for (const Agent& agent : endpoints_.agents()) {
    // A node with several ports is reachable if any of them is.
    reachable[agent.node] = std::max(reachable[agent.node], is_reachable(agent));
  }
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].presence == Presence::kLeft) {
      reachable[node] = false;
    } else if (!reachable[node] && nodes[node].presence == Presence::kSeen && settings_.allow_smps) {
      reachable[node] = true;
    }
  }
  return reachable;
}

std::optional<bool> Quarantine::is_reachable(const Agent& agent) const {
  const Agent::Absence& absence = agent.absence;
  if (agent.ports.empty()) {
    return std::nullopt;
  }
  if (absence.sweeps_unanswered >= kSweepsUntilUnreachable &&
      (absence.answers_smps || !settings_.allow_smps)) {
    return absence.answers_smps.value_or(false);
  }
  return agent.has_been_read ? std::optional(true) : std::nullopt;
}

}  // namespace ibscope
