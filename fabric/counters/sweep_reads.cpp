#include "fabric/counters/sweep_reads.h"

#include <algorithm>
#include <span>

#include <set>
#include "support/log.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr Backoff::Policy kTickBackoff{.first = 1h, .longest = 1h};
constexpr Backoff::Policy kExtendedBackoff{.first = 2min, .longest = 2min, .failures_forgiven = 2};

// A request is tagged with an endpoint and one of its ports or ticks.
size_t make_tag(size_t endpoint, size_t item) {
  return endpoint << 32 | item;
}
size_t endpoint_in(const Request& request) {
  return request.tag >> 32;
}
size_t item_in(const Request& request) {
  return request.tag & UINT32_MAX;
}

// A large sweep's samples do not fit the processor's cache, and a miss delays the next MAD.
void prefetch(const PortSample& sample) {
  constexpr size_t kCacheLine = 64;
  const auto bytes = std::as_bytes(std::span(&sample, 1));
  for (size_t offset = 0; offset < bytes.size(); offset += kCacheLine) {
    __builtin_prefetch(&bytes[offset], 1);
  }
}

void flag_non_counts(PortSample& sample) {
  sample.saturated = {};
#pragma GCC unroll 32
  for (const CounterSpec& spec : kCounters) {
    if (is_no_count(spec, sample.totals.get(spec.id).value_or(0))) {
      sample.saturated.add(spec.id);
    }
  }
  sample.totals.forget(sample.saturated);
}

}  // namespace

SweepReads::SweepReads(EndpointTable& endpoints, Engine& engine, Sweep& sweep)
    : endpoints_(endpoints), engine_(engine), sweep_(sweep), answers_(endpoints.all().size()) {}

void SweepReads::read_counters(const Deadline& deadline) {
  std::vector<SweptEndpoint*> endpoints;
  for (SweptEndpoint& endpoint : endpoints_.all()) {
    if (!endpoint.health.is_quarantined() && !endpoint.ports.empty()) {
      endpoints.push_back(&endpoint);
    }
  }
  read_capabilities(endpoints, deadline);
  read_ports(endpoints, deadline);

  std::erase_if(endpoints, [this](SweptEndpoint* endpoint) { return !gives_up_on_extended(*endpoint); });
  for (SweptEndpoint* endpoint : endpoints) {
    log::info("{} advertises 64-bit counters and gives none; using its narrow ones",
              format_guid(endpoint->id.guid));
    endpoint->capabilities = endpoint->capabilities.value_or(PerfCapabilities()).without_extended();
    for (const size_t port : endpoint->ports) {
      sweep_.ports[port] = {};
    }
  }
  read_ports(endpoints, deadline);
}

void SweepReads::read_capabilities(const std::vector<SweptEndpoint*>& endpoints, const Deadline& deadline) {
  Batch batch([this](const Request& request, const Reply& reply) {
    note(request.tag, reply);
    if (reply.ok() || reply.outcome == Outcome::kUnsupported) {
      endpoints_.all()[request.tag].capabilities =
          reply.ok() ? PerfCapabilities::decode(reply.data) : PerfCapabilities();
    }
  });
  for (const SweptEndpoint* endpoint : endpoints) {
    if (!endpoint->capabilities) {
      batch.add({.lid = endpoint->lid,
                 .attribute = perf_attribute::kClassPortInfo,
                 .payload = select_port(endpoint->id.number),
                 .tag = index_of(*endpoint)});
    }
  }
  run(batch, deadline);
}

void SweepReads::read_ports(const std::vector<SweptEndpoint*>& endpoints, const Deadline& deadline) {
  std::vector<CounterSources> sources(endpoints.empty() ? 0 : endpoints_.all().size());
  Batch batch([&](const Request& request, const Reply& reply) {
    const size_t endpoint = endpoint_in(request);
    const bool extended = request.attribute == perf_attribute::kPortCountersExtended;
    note(endpoint, reply);
    if (!reply.ok()) {
      answers_[endpoint].failed_extended |= extended;
      answers_[endpoint].refused_extended |= extended && reply.outcome == Outcome::kUnsupported;
      return;
    }
    prefetch(sweep_.ports[std::min(item_in(request) + 1, sweep_.ports.size() - 1)]);
    PortSample& sample = sweep_.ports[item_in(request)];
    sample.time = reply.time;
    if (extended) {
      answers_[endpoint].answered_extended = true;
      decode_port_counters_extended(reply.data, sources[endpoint].wide, sample.totals);
      flag_non_counts(sample);
    } else {
      decode_port_counters(reply.data, sources[endpoint].narrow, sample.totals);
    }
  });
  for (const SweptEndpoint* endpoint : endpoints) {
    if (endpoint->capabilities) {
      sources[index_of(*endpoint)] = endpoint->capabilities->sources();
      add_requests(*endpoint, sources[index_of(*endpoint)], batch);
      for (const size_t port : endpoint->ports) {
        sweep_.ports[port].capabilities = *endpoint->capabilities;
      }
    }
  }
  run(batch, deadline);
}

void SweepReads::add_requests(const SweptEndpoint& endpoint, const CounterSources& wanted, Batch& batch) {
  // While PortCountersExtended keeps failing, ask for it on one port only, to spare the other timeouts.
  size_t extended_left = wanted.wide.empty() ? 0 : endpoint.ports.size();
  if (endpoint.extended.failures() > 0) {
    extended_left = std::min<size_t>(extended_left, endpoint.extended.is_due(sweep_.started) ? 1 : 0);
  }
  for (const size_t port : endpoint.ports) {
    Request request{.lid = endpoint.lid,
                    .payload = select_port(endpoints_.topology().ports()[port].id.number),
                    .tag = make_tag(index_of(endpoint), port)};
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

bool SweepReads::gives_up_on_extended(SweptEndpoint& endpoint) {
  const Answers& answers = answers_[index_of(endpoint)];
  AttributeProbe& extended = endpoint.extended;
  if (answers.answered_extended) {
    extended.note_answer();
  } else if (answers.answered && answers.failed_extended) {
    extended.note_failure(sweep_.started, kExtendedBackoff);
  }
  // A device that has ever answered is never given up on: narrow values would then continue a wide series.
  return extended.state() != AttributeProbe::State::kPresent && answers.failed_extended &&
         (answers.refused_extended || extended.failures() > kExtendedBackoff.failures_forgiven);
}

void SweepReads::read_ticks(const std::vector<SweptEndpoint*>& endpoints, const Deadline& deadline) {
  Batch batch([this](const Request& request, const Reply& reply) {
    SweptEndpoint& endpoint = endpoints_.all()[endpoint_in(request)];
    SweptEndpoint::Tick& tick = endpoint.ticks[item_in(request)];
    if (reply.ok()) {
      tick.value = decode_tick(reply.data);
      tick.probe.note_answer();
    } else if (reply.outcome == Outcome::kUnsupported ||
               documented_tick(endpoints_.topology().nodes()[endpoint.node])) {
      tick.probe.note_refusal();
    } else {
      tick.probe.note_failure(reply.time, kTickBackoff);
    }
  });
  std::set<size_t> asked;
  for (SweptEndpoint* endpoint : endpoints) {
    const Node& node = endpoints_.topology().nodes()[endpoint->node];
    // Skip a switch that runs a subnet manager: a query that the switch does not handle can be passed on to
    // it, and PortSamplesControl crashes OpenSM.
    if (!node.is_switch() || node.runs_subnet_manager) {
      continue;
    }
    for (const size_t index : endpoint->ports) {
      const Port& port = endpoints_.topology().ports()[index];
      if (port.link == LinkStatus::kDown || !port.rate) {
        continue;
      }
      auto tick = std::find_if(endpoint->ticks.begin(), endpoint->ticks.end(),
                               [&](const SweptEndpoint::Tick& known) { return known.rate == port.rate; });
      if (tick == endpoint->ticks.end()) {
        tick = endpoint->ticks.insert(tick, {.rate = *port.rate});
      }
      const size_t tag = make_tag(index_of(*endpoint), tick - endpoint->ticks.begin());
      if (!tick->value && tick->probe.is_due(sweep_.started) && asked.insert(tag).second) {
        batch.add({.lid = endpoint->lid,
                   .attribute = perf_attribute::kPortSamplesControl,
                   .payload = select_port(port.id.number),
                   .tag = tag});
      }
    }
  }
  run(batch, deadline);
}

void SweepReads::note(size_t endpoint, const Reply& reply) {
  (reply.outcome == Outcome::kSilent ? answers_[endpoint].timed_out : answers_[endpoint].answered) = true;
}

void SweepReads::run(Batch& batch, const Deadline& deadline) {
  sweep_.finished = engine_.run(batch, deadline) && sweep_.finished;
}

}  // namespace ibscope
