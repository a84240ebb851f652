#include "fabric/counters/sweep_reads.h"

#include <algorithm>
#include <span>

#include "support/log.h"

namespace ibscope {
namespace {

constexpr std::chrono::hours kGapAfterIgnoredTickQuery{1};
constexpr unsigned kPatienceWithExtended = 3;
constexpr std::chrono::minutes kGapBetweenExtendedTrials{2};

// A request is tagged with an agent and one of its ports or ticks.
size_t make_tag(size_t agent, size_t item) {
  return agent << 32 | item;
}
size_t agent_in(const Request& request) {
  return request.tag >> 32;
}
size_t item_in(const Request& request) {
  return request.tag & UINT32_MAX;
}

// A large sweep does not fit the cache, and a miss holds up the next MAD.
void prefetch(const PortSample& sample) {
  constexpr size_t kCacheLine = 64;
  const auto bytes = std::as_bytes(std::span(&sample, 1));
  for (size_t offset = 0; offset < bytes.size(); offset += kCacheLine) {
    __builtin_prefetch(&bytes[offset], 1);
  }
}

}  // namespace

SweepReads::SweepReads(EndpointTable& endpoints, Engine& engine, Sweep& sweep)
    : endpoints_(endpoints), engine_(engine), sweep_(sweep), contact_(endpoints.agents().size()) {}

void SweepReads::read_counters(const Deadline& deadline) {
  std::vector<Agent*> agents;
  for (Agent& agent : endpoints_.agents()) {
    if (!agent.quarantined && !agent.ports.empty()) {
      agents.push_back(&agent);
    }
  }
  read_capabilities(agents, deadline);
  read_ports(agents, deadline);

  std::erase_if(agents, [this](Agent* agent) { return !gives_up_on_extended(*agent); });
  for (Agent* agent : agents) {
    log::info("{} advertises 64-bit counters and gives none; using its narrow ones",
              format_guid(agent->id.guid));
    agent->capabilities = agent->capabilities.value_or(PerfCapabilities()).without_extended();
    for (const size_t port : agent->ports) {
      sweep_.ports[port] = {};
    }
  }
  read_ports(agents, deadline);
}

void SweepReads::read_capabilities(const std::vector<Agent*>& agents, const Deadline& deadline) {
  Batch batch([this](const Request& request, const Reply& reply) {
    note(request.tag, reply);
    if (reply.ok() || reply.outcome == Outcome::kUnsupported) {
      endpoints_.agents()[request.tag].capabilities =
          reply.ok() ? PerfCapabilities::decode(reply.data) : PerfCapabilities();
    }
  });
  for (const Agent* agent : agents) {
    if (!agent->capabilities) {
      batch.add({.lid = agent->lid,
                 .attribute = perf_attribute::kClassPortInfo,
                 .payload = select_port(agent->id.number),
                 .tag = index_of(*agent)});
    }
  }
  run(batch, deadline);
}

void SweepReads::read_ports(const std::vector<Agent*>& agents, const Deadline& deadline) {
  std::vector<CounterSources> sources(agents.empty() ? 0 : endpoints_.agents().size());
  Batch batch([&](const Request& request, const Reply& reply) {
    const size_t agent = agent_in(request);
    const bool extended = request.attribute == perf_attribute::kPortCountersExtended;
    note(agent, reply);
    if (!reply.ok()) {
      contact_[agent].failed_extended |= extended;
      contact_[agent].refused_extended |= extended && reply.outcome == Outcome::kUnsupported;
      return;
    }
    prefetch(sweep_.ports[std::min(item_in(request) + 1, sweep_.ports.size() - 1)]);
    PortSample& sample = sweep_.ports[item_in(request)];
    sample.time = reply.time;
    if (extended) {
      contact_[agent].answered_extended = true;
      decode_port_counters_extended(reply.data, sources[agent].wide, sample.totals);
    } else {
      decode_port_counters(reply.data, sources[agent].narrow, sample.totals);
    }
  });
  for (const Agent* agent : agents) {
    if (agent->capabilities) {
      sources[index_of(*agent)] = agent->capabilities->sources();
      add_requests(*agent, sources[index_of(*agent)], batch);
      for (const size_t port : agent->ports) {
        sweep_.ports[port].capabilities = *agent->capabilities;
      }
    }
  }
  run(batch, deadline);
}

void SweepReads::add_requests(const Agent& agent, const CounterSources& wanted, Batch& batch) {
  // While it fails, one port's worth of timeouts is enough to find out whether it still does.
  size_t extended_left = wanted.wide.empty() ? 0 : agent.ports.size();
  if (agent.extended.sweeps_failed > 0) {
    extended_left = std::min<size_t>(extended_left, sweep_.started >= agent.extended.next_trial ? 1 : 0);
  }
  for (const size_t port : agent.ports) {
    Request request{.lid = agent.lid,
                    .payload = select_port(endpoints_.topology().ports()[port].id.number),
                    .tag = make_tag(index_of(agent), port)};
    if (extended_left > 0) {
      --extended_left;
      request.attribute = perf_attribute::kPortCountersExtended;
      batch.add(request);
    }
    if (!wanted.narrow.empty()) {
      request.attribute = perf_attribute::kPortCounters;
      batch.add(request);
    }
  }
}

bool SweepReads::gives_up_on_extended(Agent& agent) {
  const Contact& contact = contact_[index_of(agent)];
  Agent::Extended& extended = agent.extended;
  if (contact.answered_extended) {
    extended = {.has_answered = true};
  } else if (contact.answered && contact.failed_extended &&
             ++extended.sweeps_failed >= kPatienceWithExtended) {
    extended.next_trial = sweep_.started + kGapBetweenExtendedTrials;
  }
  // Never once it has answered: narrow values would then continue a wide series.
  return !extended.has_answered && contact.failed_extended &&
         (contact.refused_extended || extended.sweeps_failed >= kPatienceWithExtended);
}

void SweepReads::read_ticks(const std::vector<Agent*>& agents, const Deadline& deadline) {
  Batch batch([this](const Request& request, const Reply& reply) {
    Agent& agent = endpoints_.agents()[agent_in(request)];
    Agent::Tick& tick = agent.ticks[item_in(request)];
    if (reply.ok()) {
      tick.value = decode_tick(reply.data);
    }
    const bool settled = reply.ok() || reply.outcome == Outcome::kUnsupported ||
                         documented_tick(endpoints_.topology().nodes()[agent.node]);
    tick.ask_again = settled ? TimePoint::max() : reply.time + kGapAfterIgnoredTickQuery;
  });
  for (Agent* agent : agents) {
    const Node& node = endpoints_.topology().nodes()[agent->node];
    // A query that the switch does not handle can go on to its subnet manager, and this one crashes OpenSM.
    if (!node.is_switch() || node.runs_subnet_manager) {
      continue;
    }
    for (const size_t index : agent->ports) {
      const Port& port = endpoints_.topology().ports()[index];
      if (port.link == LinkStatus::kDown || !port.rate) {
        continue;
      }
      auto tick = std::find_if(agent->ticks.begin(), agent->ticks.end(),
                               [&](const Agent::Tick& known) { return known.rate == port.rate; });
      if (tick == agent->ticks.end()) {
        tick = agent->ticks.insert(tick, {.rate = *port.rate, .ask_again = {}});
      }
      if (tick->ask_again < sweep_.started) {
        tick->ask_again = sweep_.started;
        batch.add({.lid = agent->lid,
                   .attribute = perf_attribute::kPortSamplesControl,
                   .payload = select_port(port.id.number),
                   .tag = make_tag(index_of(*agent), tick - agent->ticks.begin())});
      }
    }
  }
  run(batch, deadline);
}

void SweepReads::note(size_t agent, const Reply& reply) {
  (reply.outcome == Outcome::kSilent ? contact_[agent].timed_out : contact_[agent].answered) = true;
}

void SweepReads::run(Batch& batch, const Deadline& deadline) {
  sweep_.finished = engine_.run(batch, deadline) && sweep_.finished;
}

}  // namespace ibscope
