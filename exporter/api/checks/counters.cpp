#include <fmt/core.h>

#include <algorithm>

#include "exporter/api/checks/checks.h"
#include "exporter/api/words.h"

namespace ibscope::api {
namespace {

using Rise = std::map<RisingErrors::Source, RisingErrors::Rise>::value_type;

std::pair<Severity, const char*> meaning_of_rise(Counter counter) {
  switch (counter) {
    case Counter::kLinkDowned:
      return {Severity::kWarning,
              "Unless a host rebooted, the link is flapping: reseat or replace the cable."};
    case Counter::kXmitDiscards:
      return {Severity::kWarning,
              "Packets were dropped: look for congestion or a dead link behind this port."};
    case Counter::kExcessiveBufferOverrunErrors:
      return {Severity::kWarning,
              "Flow control fails on this link: check the cable and both ends' firmware."};
    case Counter::kXmitConstraintErrors:
    case Counter::kRcvConstraintErrors:
      return {Severity::kWarning, "Packets were refused: check the partitions (P_Keys) of their senders."};
    case Counter::kRcvRemotePhysicalErrors:
      return {Severity::kNote, "The packets were damaged on an earlier link: look for errors there."};
    case Counter::kRcvSwitchRelayErrors:
      return {Severity::kNote, "The switch had no route for these packets. Multicast does this harmlessly."};
    case Counter::kVl15Dropped:
    case Counter::kQp1Dropped:
      return {Severity::kNote, "Management packets were dropped. If it lasts, look for a tool that floods."};
    default:
      return {Severity::kWarning, "The signal is poor: reseat, clean or replace the cable."};
  }
}

std::vector<const Rise*> greatest_first(const RisingErrors& errors) {
  std::vector<const Rise*> rises;
  rises.reserve(errors.rises().size());
  for (const Rise& rise : errors.rises()) {
    rises.push_back(&rise);
  }
  std::stable_sort(rises.begin(), rises.end(), [](const Rise* one, const Rise* other) {
    return one->second.count > other->second.count;
  });
  return rises;
}

Finding rise_finding(const Rise& rise, const std::string& port, TimePoint now) {
  const auto [severity, advice] = meaning_of_rise(rise.first.counter);
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(now - rise.second.since);
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(seconds);
  const std::string span =
      minutes.count() > 2 ? count_of(minutes.count(), "minute") : count_of(seconds.count(), "second");
  return {.severity = severity,
          .kind = "errors_rising",
          .summary = fmt::format("{} rose by {} in the last {} on {}.", spec_of(rise.first.counter).ib_name,
                                 rise.second.count, seconds.count() > 1 ? span : "second", port),
          .advice = advice};
}

Finding only_one_reading() {
  return {.severity = Severity::kUnknown,
          .kind = "no_data",
          .summary = "Cannot tell whether errors rise: the counters have been read only once.",
          .advice = "Ask again in a moment."};
}

// One finding for each counter, however many ports it is stuck on.
class StuckCounters {
 public:
  void note(const PortSample& sample, const auto& port_in_words) {
    for (const CounterSpec& spec : kCounters) {
      if (sample.saturated.has(spec.id)) {
        ports_[spec.id].push_back(port_in_words());
      }
    }
  }

  Findings findings(const char* advice) const {
    Findings found;
    for (const auto& [counter, ports] : ports_) {
      found.push_back(
          {.kind = "counter_stuck",
           .summary = fmt::format("{} is stuck at its maximum, and so shows nothing, on {}: {}.",
                                  spec_of(counter).ib_name, count_of(ports.size(), "port"), first_few(ports)),
           .advice = advice});
    }
    return found;
  }

 private:
  std::map<Counter, std::vector<std::string>> ports_;
};

void add_unread_ports(const std::vector<std::string>& ports, const char* advice, Findings& findings) {
  if (!ports.empty()) {
    findings.push_back({.severity = Severity::kUnknown,
                        .kind = "ports_unread",
                        .summary = fmt::format("The counters of {} could not be read: {}.",
                                               count_of(ports.size(), "port"), first_few(ports)),
                        .advice = advice});
  }
}

std::string local_port_words(const sysfs::LocalSweep::Port& port) {
  return fmt::format("{} port {}", port.device, port.id.number);
}

}  // namespace

Findings check_errors(const View& view) {
  const Topology& topology = *view.sweep->sweep->topology;
  Findings findings;
  for (const Rise* rise : greatest_first(view.sweep->errors)) {
    if (const std::optional<size_t> port = topology.find_port(rise->first.port)) {
      findings.push_back(
          about(topology, *port, rise_finding(*rise, port_and_peer_words(topology, *port), view.now)));
    }
  }
  if (!view.sweep->previous) {
    findings.push_back(only_one_reading());
  }
  if (view.sweep->sweep->switches_only) {
    findings.push_back(
        {.severity = Severity::kNote,
         .kind = "switches_only",
         .summary = "Only switches are polled, so errors and waits at adapters and routers are not seen.",
         .advice = "Run ibscope --local-only on those hosts, or leave out --collector.perf.switches-only."});
  }
  return findings;
}

Findings check_local_errors(const View& view) {
  const std::vector<sysfs::LocalSweep::Port>& ports = view.local->ports;
  Findings findings;
  for (const Rise* rise : greatest_first(view.local->errors)) {
    for (const sysfs::LocalSweep::Port& port : ports) {
      if (port.id == rise->first.port && port.device == rise->first.device) {
        findings.push_back(about(port, rise_finding(*rise, local_port_words(port), view.now)));
      }
    }
  }
  if (std::none_of(ports.begin(), ports.end(), [](const auto& port) { return port.previous.has_value(); })) {
    findings.push_back(only_one_reading());
  }
  return findings;
}

Findings check_counters(const View& view) {
  const Sweep& sweep = *view.sweep->sweep;
  const Topology& topology = *sweep.topology;
  const Sweep* previous = view.sweep->previous.get();
  StuckCounters stuck;
  std::vector<std::string> unread;
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    stuck.note(sweep.ports[port], [&] { return port_words(topology, port); });
    if (!sweep.was_to_read(port) || !sweep.ports[port].totals.known().empty()) {
      continue;
    }
    // One lost reply is no reason to doubt the report.
    const auto before =
        previous != nullptr ? previous->topology->find_port(topology.ports()[port].id) : std::nullopt;
    if (!before || previous->ports[*before].totals.known().empty()) {
      unread.push_back(port_words(topology, port));
    }
  }
  Findings findings = stuck.findings(
      "Clear it with perfquery -R, or let the exporter do so with --collector.perf.reset-saturating.");
  add_unread_ports(unread, "Check that these nodes are running, and in the partition of --fabric.pkey.",
                   findings);
  return findings;
}

Findings check_local_counters(const View& view) {
  StuckCounters stuck;
  std::vector<std::string> unread;
  for (const sysfs::LocalSweep::Port& port : view.local->ports) {
    stuck.note(port.sample, [&] { return local_port_words(port); });
    if (port.state == PortState::kActive && port.sample.totals.known().empty()) {
      unread.push_back(local_port_words(port));
    }
  }
  Findings findings = stuck.findings("Clear it with perfquery -R.");
  add_unread_ports(unread, "The driver gives none in sysfs.", findings);
  return findings;
}

}  // namespace ibscope::api
