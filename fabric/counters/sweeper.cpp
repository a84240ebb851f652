#include "fabric/counters/sweeper.h"

#include <algorithm>
#include <utility>

#include "fabric/polling/identity_check.h"
#include "support/log.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

// Probes get this long even when sweeps follow each other without a break.
constexpr Duration kLeastProbeTime = 10ms;
constexpr Duration kProbeSlice = 100ms;
constexpr Duration kAssumedFirstGap = 1min;

bool has_readings(const Agent& agent, const Sweep& sweep) {
  return std::any_of(agent.ports.begin(), agent.ports.end(),
                     [&](size_t port) { return !sweep.ports[port].totals.known().empty(); });
}

Reading reading_in(const PortSample& sample, CounterSet narrow) {
  return {sample.totals, narrow, sample.time};
}

// True if a LID has newly turned out to be another node's.
bool check_identities(const std::vector<Agent*>& agents, Engine& smp, const Deadline& deadline) {
  std::vector<Agent*> known_cases;
  std::vector<Agent*> new_cases;
  for (Agent* agent : agents) {
    (agent->absence.setbacks > 0 ? known_cases : new_cases).push_back(agent);
  }
  resolve_doubts(known_cases, smp, deadline);
  if (!resolve_doubts(new_cases, smp, deadline)) {
    return false;
  }
  // LIDs move in groups, and a reading can be another node's and still look right.
  std::erase_if(new_cases, [](const Agent* agent) { return agent->identity_unverified; });
  for (Agent* agent : new_cases) {
    agent->identity_unverified = true;
  }
  resolve_doubts(new_cases, smp, deadline);
  return true;
}

void wipe_readings(Agent& agent, Sweep& sweep) {
  for (const size_t port : agent.ports) {
    sweep.ports[port] = {};
  }
  if (!agent.has_been_read) {
    agent.capabilities.reset();
  }
}

std::optional<uint8_t> reported_tick(const Agent& agent, LinkRate rate) {
  const auto found = std::find_if(agent.ticks.begin(), agent.ticks.end(),
                                  [&](const Agent::Tick& tick) { return tick.rate == rate; });
  return found == agent.ticks.end() ? std::nullopt : found->value;
}

}  // namespace

Sweeper::Sweeper(FabricAccess& access, Clock& clock, SweepSettings settings, SavedCounters saved,
                 Topology before_restart)
    : access_(access),
      clock_(clock),
      settings_(settings),
      endpoints_(std::move(saved), settings.switches_only),
      quarantine_(endpoints_, clock, access.settings()),
      clearer_(endpoints_, clock, access.settings(), settings.clear_mads_per_second, clears_),
      before_restart_(std::move(before_restart)) {}

Sweep Sweeper::sweep(std::shared_ptr<const Topology> topology, const Deadline& deadline) {
  entry_.reset();
  clearer_.cancel();
  const LocalPortPair entry = access_.entry();
  const Engines engines = access_.engines(entry);
  endpoints_.adopt(topology);

  Sweep sweep;
  sweep.ports.resize(topology->ports().size());
  sweep.topology = std::move(topology);
  sweep.started = clock_.now();
  sweep.switches_only = settings_.switches_only;

  SweepReads reads(endpoints_, engines.perf, sweep);
  reads.read_counters(deadline);
  // Even a sweep that ran out of time must settle what it has read.
  const Deadline settling{std::max(deadline.time, clock_.now() + access_.settings().retry_cycle()),
                          deadline.stop};
  const std::vector<Agent*> trusted = trusted_agents(sweep, reads, engines.smp, settling);
  reads.read_ticks(trusted, settling);
  for (Agent* agent : trusted) {
    accumulate(*agent, sweep);
  }
  update_reachability(reads, entry.gsi, sweep);
  if (!sweep.finished) {
    put_longest_unread_first();
  } else if (sweep.fabric_answered) {
    before_restart_ = {};
  }

  // The next sweep is expected as long after this one as this one came after the last; twice that is safe.
  clearer_.plan(sweep, sweep.started + 2 * (last_start_ ? sweep.started - *last_start_ : kAssumedFirstGap));
  last_start_ = sweep.started;
  entry_ = entry;
  return sweep;
}

// Those whose readings are their own. The others' readings are wiped.
std::vector<Agent*> Sweeper::trusted_agents(Sweep& sweep, SweepReads& reads, Engine& smp,
                                            const Deadline& deadline) {
  // Without SMPs there is no way to ask, and a fall can only be taken for a clear.
  const bool can_ask = access_.settings().allow_smps;
  std::vector<Agent*> agents;
  std::vector<Agent*> implausible;
  for (Agent& agent : endpoints_.agents()) {
    if (has_readings(agent, sweep)) {
      agents.push_back(&agent);
      agent.identity_unverified = agent.shares_lid || (can_ask && agent.identity_unverified);
      if (can_ask && !is_plausible(agent, sweep)) {
        agent.identity_unverified = true;
        implausible.push_back(&agent);
      }
    }
  }
  if (can_ask && check_identities(agents, smp, deadline)) {
    sweep.topology_suspect = true;
  }
  // The LID may have reached its node only after the reading, which would then be another's.
  std::erase_if(implausible, [](const Agent* agent) { return agent->identity_unverified; });
  reads.read_ports(implausible, deadline);
  for (Agent* agent : agents) {
    if (agent->identity_unverified) {
      wipe_readings(*agent, sweep);
    }
  }
  std::erase_if(agents, [](const Agent* agent) { return agent->identity_unverified; });
  return agents;
}

bool Sweeper::is_plausible(const Agent& agent, const Sweep& sweep) {
  return std::all_of(agent.ports.begin(), agent.ports.end(), [&](size_t port) {
    return endpoints_.history(port).is_plausible(reading_in(sweep.ports[port], {}),
                                                 sweep.topology->ports()[port].rate);
  });
}

void Sweeper::put_longest_unread_first() {
  for (Agent& agent : endpoints_.agents()) {
    std::stable_sort(agent.ports.begin(), agent.ports.end(), [this](size_t left, size_t right) {
      return endpoints_.history(left).last_read() < endpoints_.history(right).last_read();
    });
  }
}

std::optional<double> Sweeper::tick_seconds(const Agent& agent, std::optional<LinkRate> rate) const {
  if (!rate) {
    return std::nullopt;
  }
  return seconds_per_tick(endpoints_.topology().nodes()[agent.node], *rate, reported_tick(agent, *rate),
                          settings_.ticks);
}

void Sweeper::accumulate(Agent& agent, Sweep& sweep) {
  const CounterSources sources = agent.capabilities.value_or(PerfCapabilities()).sources();
  CounterSet all = sources.wide;
  all.add(sources.narrow);
  for (const size_t port : agent.ports) {
    PortSample& sample = sweep.ports[port];
    if (sample.totals.known().empty()) {
      continue;
    }
    PortAccumulator& history = endpoints_.history(port);
    const Port& link_end = sweep.topology->ports()[port];
    if (const std::optional<size_t> old = before_restart_.find_port(link_end.id)) {
      history.wait().assume_past_tick(tick_seconds(agent, before_restart_.ports()[*old].rate).value_or(0));
    }
    sweep.topology_suspect |= history.shows_link_change(sample.totals, link_end.link);
    history.accept(reading_in(sample, sources.narrow), clears_);
    history.fill(sample, tick_seconds(agent, link_end.rate));
    sweep.ports_read += sample.totals.known() == all ? 1 : 0;
  }
  agent.has_been_read = true;
}

void Sweeper::update_reachability(const SweepReads& reads, const LocalPort& own_port, Sweep& sweep) {
  bool others_exist = false;
  bool others_answered = false;
  for (const Agent& agent : endpoints_.agents()) {
    if (!agent.ports.empty() && agent.id.guid != own_port.node_guid) {
      others_exist = true;
      others_answered = others_answered || reads.answered(agent);
    }
  }
  sweep.fabric_answered = others_answered || !others_exist;

  for (Agent& agent : endpoints_.agents()) {
    sweep.ports_wanted += agent.ports.size();
    if (has_readings(agent, sweep)) {
      agent.absence = {};
      continue;
    }
    if (reads.answered(agent) && !agent.identity_unverified) {
      agent.absence.sweeps_unanswered = 0;
    } else if (sweep.fabric_answered && (agent.quarantined || reads.was_tried(agent))) {
      ++agent.absence.sweeps_unanswered;
    }
    if (reads.was_tried(agent)) {
      if (sweep.fabric_answered && agent.absence.setbacks == 0) {
        log::info("could not read {} (\"{}\") at LID {}; it will be probed between sweeps",
                  format_guid(agent.id.guid), sweep.topology->nodes()[agent.node].name, agent.lid);
        sweep.topology_suspect = true;
      }
      // Its LID may be given away while it is gone.
      agent.identity_unverified = agent.identity_unverified || !reads.answered(agent);
      quarantine_.add(agent);
    }
  }
  quarantine_.set_outage(!sweep.fabric_answered, own_port);
  sweep.reachable = quarantine_.reachability();
}

void Sweeper::work_until(const Deadline& next_sweep) {
  if (!entry_) {
    return;
  }
  const Engines engines = access_.engines(*entry_);
  const Deadline end{std::max(next_sweep.time, clock_.now() + kLeastProbeTime), next_sweep.stop};
  quarantine_.start_probes(engines);
  while (!end.passed(clock_)) {
    if (clearer_.next_due() <= clock_.now()) {
      clearer_.visit_due(engines, end.stop);
    }
    const TimePoint now = clock_.now();
    const TimePoint next_visit = clearer_.next_due();
    const TimePoint pause_until = std::clamp(std::min(next_visit, end.time), now + 1ms, now + kProbeSlice);
    if (!quarantine_.finish_probes({pause_until, end.stop})) {
      continue;
    }
    if (quarantine_.has_backlog()) {
      quarantine_.start_probes(engines);
    } else if (next_visit < end.time) {
      clock_.sleep_until(next_visit, end.stop);
    } else {
      return;
    }
  }
}

SavedCounters Sweeper::ledger() {
  SavedCounters ledger;
  const std::vector<Port>& ports = endpoints_.topology().ports();
  for (size_t port = 0; port < ports.size(); ++port) {
    endpoints_.history(port).save(ports[port].id, clearer_.is_planned(port), ledger);
  }
  return ledger;
}

}  // namespace ibscope
