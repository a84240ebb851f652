#include "health/checks/congestion_roots.h"

#include <fmt/format.h>

#include <map>

#include "fabric/counters/analysed_sweep.h"
#include "fabric/jobs/harm.h"
#include "fabric/model/display_names.h"
#include "fabric/routes/fabric_routes.h"
#include "health/subject.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

std::string job_words(const Job& job) {
  return job.user.empty() ? std::string(job.id) : fmt::format("{} ({})", job.id, job.user);
}

std::string list_sentence(std::string_view lead, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format(" {}: {}.", lead, first_few(items));
}

std::string harm_sentence(const AssessedRoot& assessed) {
  if (assessed.root->suspected) {
    return {};
  }
  const std::string_view pattern = pattern_name(assessed.root->intermittent);
  switch (assessed.harm) {
    case Harm::kOtherJobs:
      return fmt::format(" It is {}, and one job's traffic holds up another's.", pattern);
    case Harm::kOwnTraffic:
      return fmt::format(" It is {}, and only the own traffic of job {}.", pattern,
                         job_words(*assessed.owner));
    case Harm::kFault:
    case Harm::kUnknown:
      break;
  }
  return fmt::format(" It is {}.", pattern);
}

class RootReporter {
 public:
  RootReporter(const AnalysedTopology& fabric, const FabricState& state)
      : fabric_(fabric),
        jobs_(state.results.find<JobTable>()),
        swept_(state.results.find<AnalysedSweep>()),
        routes_(state.results.find<FabricRoutes>()) {}

  const JobTable* jobs() const { return jobs_.get(); }

  Severity severity_of(const AssessedRoot& assessed) const {
    const Root& root = *assessed.root;
    if (!root.suspected && (root.cause == Cause::kCreditLoop || discards(root))) {
      return Severity::kCritical;
    }
    // Measured stalls are never OK unless they are known to be harmless, even if their root is in doubt.
    const bool measured = !root.suspected || root.stalled_victims() > 0 || root.cause == Cause::kUnknown;
    return measured && assessed.harm != Harm::kOwnTraffic ? Severity::kWarning : Severity::kNote;
  }

  Finding finding_of(const AssessedRoot& assessed) const {
    const Root& root = *assessed.root;
    return about(*fabric_.topology, root.port,
                 {.severity = severity_of(assessed),
                  .kind = root.suspected ? "suspected_congestion_root" : "congestion_root",
                  .summary = place_sentence(root) + harm_sentence(assessed) + cost_sentences(root) +
                             people_sentences(assessed) + routes_sentence(root) +
                             (!root.suspected && discards(root) ? " The port also discards packets." : ""),
                  .advice = advice(*fabric_.topology, root),
                  .suspects_cable = static_cast<bool>(root.evidence.degradation)});
  }

 private:
  bool discards(const Root& root) const {
    const PortId id = fabric_.topology->ports()[root.port].id;
    return swept_ && swept_->errors.rises().contains({{}, id, Counter::kXmitDiscards});
  }

  std::string place_sentence(const Root& root) const {
    const Evidence& evidence = root.evidence;
    std::string text = fmt::format("Congestion {} at {}", root.suspected ? "may start" : "starts",
                                   port_and_peer_words(*fabric_.topology, root.port));
    if (evidence.utilisation) {
      text += fmt::format(", {} busy", format_share(*evidence.utilisation));
    }
    if (evidence.utilisation_in_bursts) {
      text += fmt::format(", {} busy in bursts", format_share(*evidence.utilisation_in_bursts));
    }
    if (evidence.stall_share) {
      text += fmt::format(", {} stalled", format_share(*evidence.stall_share));
    }
    return text + (root.cause == Cause::kCreditLoop ? ", in a credit loop." : ".");
  }

  static std::string cost_sentences(const Root& root) {
    std::string text;
    if (root.stalled_victims() > 0) {
      text += fmt::format(" It holds up {}.", count_of(root.stalled_victims(), "other port"));
    }
    // A root whose feeders all count for another has no loss of its own, but is not free of cost.
    if (const double lost = root.lost_bytes_per_second.value_or(0); lost > 0) {
      text += fmt::format(" Waiting costs {} of link capacity.", format_byte_rate(lost));
    }
    return text;
  }

  std::string routes_sentence(const Root& root) const {
    const PortId id = fabric_.topology->ports()[root.port].id;
    const std::optional<std::vector<size_t>> ports =
        routes_ ? routes_->destinations_through(id) : std::nullopt;
    return ports ? list_sentence("Static routes through it lead to", routes_->hosts_of(*ports)) : "";
  }

  std::vector<std::string> jobs_at(const std::vector<size_t>& nodes) const {
    std::vector<std::string> words;
    if (jobs_) {
      for (const Job* job : jobs_->on_hosts(fabric_.hosts_of(nodes))) {
        words.push_back(job_words(*job));
      }
    }
    return words;
  }

  std::string people_sentences(const AssessedRoot& assessed) const {
    const Root& root = *assessed.root;
    std::string hosts =
        list_sentence(root.suspected ? "Hosts that wait" : "Hosts held up", assessed.held_hosts);
    if (assessed.harm == Harm::kOwnTraffic && !root.suspected) {
      return hosts;
    }
    std::vector<std::string> held;
    held.reserve(assessed.held_jobs.size());
    for (const HeldJob& job : assessed.held_jobs) {
      held.push_back(job_words(*job.job));
    }
    // Where no adapter shows its waits, the jobs that send through the victims are the nearest guess.
    const std::vector<size_t> behind =
        root.held_senders.empty() ? root.behind_victims() : std::vector<size_t>();
    return hosts + list_sentence(root.suspected ? "Their jobs" : "Jobs held up", held) +
           list_sentence("Jobs there", jobs_at(assessed.end_nodes)) +
           list_sentence("Jobs behind it", jobs_at(behind));
  }

  const AnalysedTopology& fabric_;
  const std::shared_ptr<const JobTable> jobs_;
  const std::shared_ptr<const AnalysedSweep> swept_;
  const std::shared_ptr<const FabricRoutes> routes_;
};

// A finding that stands for several roots.
struct Gathered {
  size_t finding = 0;
  std::vector<std::string> other_ports = {};
};

}  // namespace

Findings judge_roots(const FabricCongestion& congestion, const FabricState& state) {
  const RootReporter reporter(*congestion.fabric, state);
  Findings findings;
  // One for each job's own traffic, and one for the suspected roots of each severity.
  std::map<std::pair<Severity, const Job*>, Gathered> gathered;
  for (const AssessedRoot& assessed : assess_roots(*congestion.fabric, congestion.roots, reporter.jobs())) {
    const Severity severity = reporter.severity_of(assessed);
    const bool suspected = assessed.root->suspected;
    if (suspected || severity == Severity::kNote) {
      const auto [like, is_first] =
          gathered.try_emplace({severity, suspected ? nullptr : assessed.owner}, Gathered{findings.size()});
      if (!is_first) {
        like->second.other_ports.push_back(port_words(*congestion.fabric->topology, assessed.root->port));
        continue;
      }
    }
    findings.push_back(reporter.finding_of(assessed));
  }
  for (const auto& [likeness, like] : gathered) {
    findings[like.finding].summary +=
        list_sentence("Likewise at " + count_of(like.other_ports.size(), "more port"), like.other_ports);
  }
  return findings;
}

}  // namespace ibscope::health
