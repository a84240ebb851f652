#include "health/checks/counters.h"

#include <fmt/format.h>

#include <map>

#include "fabric/counters/analysed_sweep.h"
#include "fabric/model/display_names.h"
#include "health/local_ports.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

// Gathers saturated counters into one finding for each counter, however many ports it is stuck on.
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

Findings judge_counters(const AnalysedSweep& swept, const FabricState& /*state*/) {
  const Sweep& sweep = *swept.sweep;
  const Topology& topology = *sweep.topology;

  StuckCounters stuck;
  std::vector<std::string> unread;
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    stuck.note(sweep.ports[port], [&] { return port_words(topology, port); });
    if (!sweep.was_to_read(port) || !sweep.ports[port].totals.known().empty()) {
      continue;
    }
    // One lost reply is harmless, so a port is reported only if the sweep before did not read it either.
    if (!swept.rates || !swept.rates->ports[port].read_before) {
      unread.push_back(port_words(topology, port));
    }
  }
  Findings findings = stuck.findings(
      "Clear it with perfquery -R, or let the exporter do so with --collector.perf.reset-saturating.");
  add_unread_ports(unread, "Check that these nodes are running, and in the partition of --fabric.pkey.",
                   findings);
  return findings;
}

Findings judge_local_counters(const sysfs::LocalSweep& local, const FabricState& /*state*/) {
  StuckCounters stuck;
  std::vector<std::string> unread;
  for (const sysfs::LocalSweep::Port& port : local.ports) {
    stuck.note(port.sample, [&] { return local_port_words(port); });
    if (port.state == PortState::kActive && port.sample.totals.known().empty()) {
      unread.push_back(local_port_words(port));
    }
  }
  Findings findings = stuck.findings("Clear it with perfquery -R.");
  add_unread_ports(unread, "The driver gives none in sysfs.", findings);
  return findings;
}

}  // namespace

Check counters_check() {
  return {.name = "counters", .collector = "perf", .run = judging(judge_counters)};
}

Check local_counters_check() {
  return local_check("counters", judge_local_counters);
}

}  // namespace ibscope::health
