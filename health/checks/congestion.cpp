#include "health/checks/congestion.h"

#include <fmt/format.h>

#include "fabric/congestion/fabric_congestion.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/model/display_names.h"
#include "fabric/model/job_table.h"
#include "health/subject.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

std::string job_sentence(const AnalysedTopology& fabric, const FabricState& state, std::string_view lead,
                         const std::vector<size_t>& nodes) {
  std::vector<std::string> jobs;
  if (const auto table = state.results.find<JobTable>()) {
    for (const Job* job : table->on_hosts(fabric.hosts_of(nodes))) {
      jobs.push_back(job->user.empty() ? job->id : fmt::format("{} ({})", job->id, job->user));
    }
  }
  return jobs.empty() ? "" : fmt::format(" {}: {}.", lead, first_few(jobs));
}

std::string describe_root(const AnalysedTopology& fabric, const FabricState& state, const Root& root) {
  std::string text = fmt::format("Congestion {} at {}", root.suspected ? "may start" : "starts",
                                 port_and_peer_words(*fabric.topology, root.port));
  if (root.evidence.utilisation) {
    text += fmt::format(", {:.0f}% busy", 100 * *root.evidence.utilisation);
  }
  if (root.evidence.stall_share) {
    text += fmt::format(", {:.0f}% stalled", 100 * *root.evidence.stall_share);
  }
  text += root.cause == Cause::kCreditLoop ? ", in a credit loop." : ".";
  if (root.stalled_victims() > 0) {
    text += fmt::format(" It holds up {}.", count_of(root.stalled_victims(), "other port"));
  }
  if (root.lost_bytes_per_second) {
    text += fmt::format(" Waiting costs {} of link capacity.", format_byte_rate(*root.lost_bytes_per_second));
  }
  std::vector<size_t> held_up;
  for (const Victim& victim : root.victims) {
    held_up.insert(held_up.end(), victim.end_nodes.begin(), victim.end_nodes.end());
  }
  return text + job_sentence(fabric, state, "Jobs there", root.end_nodes) +
         job_sentence(fabric, state, "Jobs behind it", held_up);
}

Finding root_finding(const AnalysedTopology& fabric, const FabricState& state, const Root& root) {
  const Topology& topology = *fabric.topology;
  Finding finding{.severity = root.cause == Cause::kCreditLoop ? Severity::kCritical : Severity::kWarning,
                  .kind = "congestion_root",
                  .summary = describe_root(fabric, state, root),
                  .advice = advice(topology, root)};
  if (root.suspected) {
    finding.severity = Severity::kNote;
    finding.kind = "suspected_congestion_root";
  } else if (const auto swept = state.results.find<AnalysedSweep>();
             swept &&
             swept->errors.rises().contains({{}, topology.ports()[root.port].id, Counter::kXmitDiscards})) {
    finding.severity = Severity::kCritical;
    finding.summary += " The port also discards packets.";
  }
  return about(topology, root.port, std::move(finding));
}

Findings judge_congestion(const FabricCongestion& congestion, const FabricState& state) {
  const Topology& topology = *congestion.fabric->topology;
  Findings findings;
  for (const Root& root : congestion.roots) {
    findings.push_back(root_finding(*congestion.fabric, state, root));
  }
  std::vector<std::string> unmeasured;
  for (size_t port = 0; port < topology.ports().size(); ++port) {
    const PortRates& rates = congestion.rates->ports[port];
    if (topology.node_of(port).is_switch() && rates.tick_length_unknown() &&
        rates.wait_ticks_per_second > 0) {
      unmeasured.push_back(port_words(topology, port));
    }
  }
  if (!unmeasured.empty()) {
    findings.push_back(
        {.severity = Severity::kUnknown,
         .kind = "tick_length_unknown",
         .summary = fmt::format("Cannot tell how much of the time is spent waiting on {}: {}.",
                                count_of(unmeasured.size(), "switch port"), first_few(unmeasured)),
         .advice = "The switch does not say how long a PortXmitWait tick is. Give it with "
                   "--wait-tick.switch-bytes."});
  }
  return findings;
}

}  // namespace

Check congestion_check() {
  return {
      .name = "congestion", .collector = "congestion", .run = judging(judge_congestion), .fed_by = "perf"};
}

}  // namespace ibscope::health
