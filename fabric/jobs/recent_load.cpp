#include "fabric/jobs/recent_load.h"

#include <algorithm>
#include <cmath>

namespace ibscope {
namespace {

constexpr std::chrono::seconds kLoadWindow{120};
// The readings in between are dropped, so the memory does not grow with the rate of sweeps.
constexpr std::chrono::seconds kBetweenKeptReadings{25};

void add_if_known(std::optional<double>& sum, double value) {
  if (!std::isnan(value)) {
    sum = sum.value_or(0) + value;
  }
}

void raise_if_known(std::optional<double>& highest, double value) {
  if (!std::isnan(value)) {
    highest = std::max(highest.value_or(0), value);
  }
}

void take_worst(HostLoad& job, const HostLoad& host) {
  for (const auto value : {&HostLoad::transmit_utilisation, &HostLoad::receive_utilisation,
                           &HostLoad::transmit_stall, &HostLoad::receive_stall}) {
    raise_if_known(job.*value, (host.*value).value_or(NAN));
  }
}

}  // namespace

HostLoads RecentLoad::add(const AnalysedTopology& fabric, const Sweep& sweep, const JobTable* jobs,
                          const GroupTotals::ByName& totals) {
  while (kept_.size() > 1 && sweep.started - kept_.front().time > kLoadWindow) {
    kept_.pop_front();
  }
  std::map<std::string_view, std::vector<size_t>> ports_by_host;
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    if (const std::string& host = fabric.analysis.hosts[sweep.topology->node_index_of(port)]; !host.empty()) {
      ports_by_host[host].push_back(port);
    }
  }
  HostLoads loads;
  for (const auto& [host, ports] : ports_by_host) {
    const HostLoad load = load_since(TimePoint::min(), sweep, ports);
    loads.hosts.emplace_hint(loads.hosts.end(), host, load);
    for (const Job* job : jobs != nullptr ? jobs->on_host(host) : std::vector<const Job*>()) {
      if (const auto total = totals.find(job->id); total != totals.end()) {
        const TimePoint began = total->second.first_sweep;
        const bool is_young = !kept_.empty() && began > kept_.front().time;
        take_worst(loads.jobs[job->id], is_young ? load_since(began, sweep, ports) : load);
      }
    }
  }
  keep_readings(fabric, sweep);
  return loads;
}

RecentLoad::Amounts RecentLoad::amounts_of(const PortSample& sample) {
  const auto bytes = [&](Counter counter) -> double {
    const std::optional<uint64_t> count = sample.totals.get(counter);
    return count && !sample.saturated.has(counter) ? static_cast<double>(*count) * spec_of(counter).scale
                                                   : NAN;
  };
  return {bytes(Counter::kXmitData), bytes(Counter::kRcvData), sample.wait_seconds.value_or(NAN)};
}

RecentLoad::Amounts RecentLoad::rates_since(TimePoint since, const Sweep& sweep, size_t port) const {
  const PortId id = sweep.topology->ports()[port].id;
  const Amounts now = amounts_of(sweep.ports[port]);
  Amounts rates{NAN, NAN, NAN};
  for (const Readings& earlier : kept_) {
    if (earlier.time < since || earlier.time >= sweep.started) {
      continue;
    }
    const auto found = std::partition_point(earlier.ports.begin(), earlier.ports.end(),
                                            [&](const auto& reading) { return reading.first < id; });
    if (found == earlier.ports.end() || found->first != id) {
      continue;
    }
    bool complete = true;
    for (size_t index = 0; index < rates.size(); ++index) {
      // After a clear, or a sweep that missed the port, a later reading has to do.
      if (std::isnan(rates[index]) && now[index] >= found->second[index]) {
        rates[index] = (now[index] - found->second[index]) / to_seconds(sweep.started - earlier.time);
      }
      complete = complete && std::isnan(rates[index]) == std::isnan(now[index]);
    }
    if (complete) {
      break;
    }
  }
  return rates;
}

HostLoad RecentLoad::load_since(TimePoint since, const Sweep& sweep, const std::vector<size_t>& ports) const {
  const Topology& topology = *sweep.topology;
  HostLoad load;
  std::optional<double> sent;
  std::optional<double> received;
  for (const size_t port : ports) {
    const auto [sending, receiving, waiting] = rates_since(since, sweep, port);
    add_if_known(load.capacity_bytes_per_second, topology.capacity_of(port).value_or(NAN));
    add_if_known(sent, sending);
    add_if_known(received, receiving);
    raise_if_known(load.transmit_stall, waiting);
    // Traffic on its way to a host waits at the port that faces it.
    if (const std::optional<size_t> peer = topology.peer_of(port); peer && topology.peer_of(*peer) == port) {
      raise_if_known(load.receive_stall, rates_since(since, sweep, *peer).back());
    }
  }
  const double capacity = load.capacity_bytes_per_second.value_or(NAN);
  add_if_known(load.transmit_utilisation, sent.value_or(NAN) / capacity);
  add_if_known(load.receive_utilisation, received.value_or(NAN) / capacity);
  return load;
}

void RecentLoad::keep_readings(const AnalysedTopology& fabric, const Sweep& sweep) {
  const Topology& topology = *sweep.topology;
  const auto is_of_a_host = [&](std::optional<size_t> port) {
    return port && !fabric.analysis.hosts[topology.node_index_of(*port)].empty();
  };
  if (kept_.size() > 1 && kept_.back().time - kept_[kept_.size() - 2].time < kBetweenKeptReadings) {
    kept_.pop_back();
  }
  Readings readings{.time = sweep.started, .ports = {}};
  readings.ports.reserve(kept_.empty() ? 0 : kept_.back().ports.size());
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    if (is_of_a_host(port) || is_of_a_host(topology.peer_of(port))) {
      readings.ports.emplace_back(topology.ports()[port].id, amounts_of(sweep.ports[port]));
    }
  }
  kept_.push_back(std::move(readings));
}

}  // namespace ibscope
