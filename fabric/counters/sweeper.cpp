// One sweep
//
//  1. Reads every endpoint that is not quarantined (SweepReads).
//  2. Decides whose readings to believe. A counter that fell, or rose faster than the link can run, may come
//     from another node that now has the LID, so an SMP verifies the endpoint and its ports are read again.
//  3. Adds the believed readings to each port's totals (PortAccumulator).
//  4. Quarantines the endpoints that could not be read, and works out which nodes are reachable.
//
// Between sweeps, work_until() probes the quarantined endpoints (Quarantine) and clears counters (Clearer).

#include "fabric/counters/sweeper.h"

#include <algorithm>
#include <utility>

#include "fabric/counters/verify_identities.h"
#include "fabric/model/display_names.h"
#include "support/log.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

// Probes get this long even when sweeps follow each other without a break.
constexpr Duration kLeastProbeTime = 10ms;
constexpr Duration kProbeSlice = 100ms;
constexpr Duration kAssumedFirstGap = 1min;

bool has_readings(const SweptEndpoint& endpoint, const Sweep& sweep) {
  return std::any_of(endpoint.ports.begin(), endpoint.ports.end(),
                     [&](size_t port) { return !sweep.ports[port].totals.known().empty(); });
}

Reading reading_in(const PortSample& sample, CounterSet narrow) {
  return {sample.totals, narrow, sample.time};
}

// Verifies the endpoints whose identity is unverified. Returns true if a LID has newly turned out to be
// another node's.
bool check_identities(const std::vector<SweptEndpoint*>& endpoints, Engine& smp, const Deadline& deadline) {
  std::vector<SweptEndpoint*> known_cases;
  std::vector<SweptEndpoint*> new_cases;
  for (SweptEndpoint* endpoint : endpoints) {
    (endpoint->health.state() == EndpointHealth::State::kOnProbation ? known_cases : new_cases)
        .push_back(endpoint);
  }
  verify_identities(known_cases, smp, deadline);
  if (!verify_identities(new_cases, smp, deadline)) {
    return false;
  }
  // Verify the other endpoints too: LIDs move in groups, and another node's reading can look plausible.
  std::erase_if(new_cases,
                [](const SweptEndpoint* endpoint) { return endpoint->health.identity_unverified(); });
  for (SweptEndpoint* endpoint : new_cases) {
    endpoint->health.set_identity_unverified(true);
  }
  verify_identities(new_cases, smp, deadline);
  return true;
}

void wipe_readings(SweptEndpoint& endpoint, Sweep& sweep) {
  for (const size_t port : endpoint.ports) {
    sweep.ports[port] = {};
  }
  if (!endpoint.health.has_been_read()) {
    endpoint.capabilities.reset();
  }
}

std::optional<uint8_t> reported_tick(const SweptEndpoint& endpoint, LinkRate rate) {
  const auto found = std::find_if(endpoint.ticks.begin(), endpoint.ticks.end(),
                                  [&](const SweptEndpoint::Tick& tick) { return tick.rate == rate; });
  return found == endpoint.ticks.end() ? std::nullopt : found->value;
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
  own_ports_.reset();
  clearer_.cancel();
  const LocalPortPair own_ports = access_.own_ports();
  const Engines engines = access_.engines(own_ports);
  endpoints_.adopt(topology);

  Sweep sweep;
  sweep.ports.resize(topology->ports().size());
  sweep.topology = std::move(topology);
  sweep.started = clock_.now();
  sweep.switches_only = settings_.switches_only;

  SweepReads reads(endpoints_, engines.perf, sweep);
  reads.read_counters(deadline);
  // Even a sweep that ran out of time gets one more retry cycle, to verify what it has read.
  const Deadline settling{std::max(deadline.time, clock_.now() + access_.settings().retry_cycle()),
                          deadline.stop};
  const std::vector<SweptEndpoint*> trusted = trusted_endpoints(sweep, reads, engines.smp, settling);
  reads.read_ticks(trusted, settling);
  for (SweptEndpoint* endpoint : trusted) {
    accumulate(*endpoint, sweep);
  }
  update_reachability(reads, own_ports.gsi, sweep);
  if (!sweep.finished) {
    put_longest_unread_first();
  } else if (sweep.fabric_answered) {
    before_restart_ = {};
  }

  // Plan clears for twice the last interval between sweeps, in case the next sweep is late.
  clearer_.plan(sweep, sweep.started + 2 * (last_start_ ? sweep.started - *last_start_ : kAssumedFirstGap));
  last_start_ = sweep.started;
  own_ports_ = own_ports;
  return sweep;
}

// Returns the endpoints whose identity is trusted, and discards the others' readings.
std::vector<SweptEndpoint*> Sweeper::trusted_endpoints(Sweep& sweep, SweepReads& reads, Engine& smp,
                                                       const Deadline& deadline) {
  // Without SMPs an identity cannot be verified, so a counter that fell is taken to have been cleared.
  const bool can_ask = access_.settings().allow_smps;
  std::vector<SweptEndpoint*> endpoints;
  std::vector<SweptEndpoint*> implausible;
  for (SweptEndpoint& endpoint : endpoints_.all()) {
    if (has_readings(endpoint, sweep)) {
      endpoints.push_back(&endpoint);
      endpoint.health.set_identity_unverified(endpoint.shares_lid ||
                                              (can_ask && endpoint.health.identity_unverified()));
      if (can_ask && !is_plausible(endpoint, sweep)) {
        endpoint.health.set_identity_unverified(true);
        implausible.push_back(&endpoint);
      }
    }
  }
  if (can_ask && check_identities(endpoints, smp, deadline)) {
    sweep.topology_suspect = true;
  }
  // Read the implausible endpoints again once confirmed: the node may have got its LID only after the first
  // reading, which would then be another node's.
  std::erase_if(implausible,
                [](const SweptEndpoint* endpoint) { return endpoint->health.identity_unverified(); });
  reads.read_ports(implausible, deadline);
  for (SweptEndpoint* endpoint : endpoints) {
    if (endpoint->health.identity_unverified()) {
      wipe_readings(*endpoint, sweep);
    }
  }
  std::erase_if(endpoints,
                [](const SweptEndpoint* endpoint) { return endpoint->health.identity_unverified(); });
  return endpoints;
}

bool Sweeper::is_plausible(const SweptEndpoint& endpoint, const Sweep& sweep) {
  return std::all_of(endpoint.ports.begin(), endpoint.ports.end(), [&](size_t port) {
    return endpoints_.accumulator(port).is_plausible(reading_in(sweep.ports[port], {}),
                                                     sweep.topology->ports()[port].rate);
  });
}

void Sweeper::put_longest_unread_first() {
  for (SweptEndpoint& endpoint : endpoints_.all()) {
    std::stable_sort(endpoint.ports.begin(), endpoint.ports.end(), [this](size_t left, size_t right) {
      return endpoints_.accumulator(left).last_read() < endpoints_.accumulator(right).last_read();
    });
  }
}

std::optional<double> Sweeper::tick_seconds(const SweptEndpoint& endpoint,
                                            std::optional<LinkRate> rate) const {
  if (!rate) {
    return std::nullopt;
  }
  return seconds_per_tick(endpoints_.topology().nodes()[endpoint.node], *rate, reported_tick(endpoint, *rate),
                          settings_.ticks);
}

void Sweeper::accumulate(SweptEndpoint& endpoint, Sweep& sweep) {
  const CounterSources sources = endpoint.capabilities.value_or(PerfCapabilities()).sources();
  CounterSet all = sources.wide;
  all.add(sources.narrow);
  for (const size_t port : endpoint.ports) {
    PortSample& sample = sweep.ports[port];
    if (sample.totals.known().empty()) {
      continue;
    }
    PortAccumulator& accumulator = endpoints_.accumulator(port);
    const Port& link_end = sweep.topology->ports()[port];
    if (const std::optional<size_t> old = before_restart_.find_port(link_end.id)) {
      accumulator.wait().assume_past_tick(
          tick_seconds(endpoint, before_restart_.ports()[*old].rate).value_or(0));
    }
    sweep.topology_suspect |= accumulator.shows_link_change(sample.totals, link_end.link);
    accumulator.accept(reading_in(sample, sources.narrow), clears_);
    accumulator.fill(sample, tick_seconds(endpoint, link_end.rate));
    sweep.ports_read += sample.totals.known() == all ? 1 : 0;
  }
  endpoint.health.note_read();
}

void Sweeper::update_reachability(const SweepReads& reads, const LocalPort& own_port, Sweep& sweep) {
  bool others_exist = false;
  bool others_answered = false;
  for (const SweptEndpoint& endpoint : endpoints_.all()) {
    if (!endpoint.ports.empty() && endpoint.id.guid != own_port.node_guid) {
      others_exist = true;
      others_answered = others_answered || reads.answered(endpoint);
    }
  }
  sweep.fabric_answered = others_answered || !others_exist;

  for (SweptEndpoint& endpoint : endpoints_.all()) {
    sweep.ports_wanted += endpoint.ports.size();
    if (has_readings(endpoint, sweep)) {
      endpoint.health.reset();
      continue;
    }
    if (reads.answered(endpoint) && !endpoint.health.identity_unverified()) {
      endpoint.health.note_answered_sweep();
    } else if (sweep.fabric_answered && (endpoint.health.is_quarantined() || reads.was_tried(endpoint))) {
      endpoint.health.note_unanswered_sweep();
    }
    if (reads.was_tried(endpoint)) {
      if (sweep.fabric_answered && endpoint.health.state() == EndpointHealth::State::kPolled) {
        log::info("could not read {} (\"{}\") at LID {}; it will be probed between sweeps",
                  format_guid(endpoint.id.guid), node_words(sweep.topology->nodes()[endpoint.node]),
                  endpoint.lid);
        sweep.topology_suspect = true;
      }
      // A silent endpoint must be verified when it returns: its LID may be given away meanwhile.
      endpoint.health.set_identity_unverified(endpoint.health.identity_unverified() ||
                                              !reads.answered(endpoint));
      endpoint.health.quarantine(clock_.now());
    }
  }
  quarantine_.set_outage(!sweep.fabric_answered, own_port);
  sweep.reachable = quarantine_.reachability();
}

void Sweeper::work_until(const Deadline& next_sweep) {
  if (!own_ports_) {
    return;
  }
  const Engines engines = access_.engines(*own_ports_);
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

SavedCounters Sweeper::saved_counters() {
  SavedCounters saved;
  const std::vector<Port>& ports = endpoints_.topology().ports();
  for (size_t port = 0; port < ports.size(); ++port) {
    endpoints_.accumulator(port).save(ports[port].id, clearer_.is_planned(port), saved);
  }
  return saved;
}

}  // namespace ibscope
