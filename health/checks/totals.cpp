#include "health/checks/totals.h"

#include <fmt/ranges.h>

#include "fabric/analysis/links.h"
#include "fabric/counters/error_totals.h"
#include "fabric/formats/thresholds.h"
#include "health/checked_link.h"
#include "health/error_words.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

// The totals of one port that are worth naming.
struct NamedTotals {
  NamedTotals() = default;
  NamedTotals(const PortSample& sample, const CounterValues& outliers, const Thresholds& thresholds)
      : stuck(sample.saturated) {
    for (const CounterSpec& spec : kCounters) {
      const std::optional<uint64_t> total = sample.totals.get(spec.id);
      const std::optional<uint64_t> threshold = thresholds.of(spec.id);
      if (!threshold) {
        if (const std::optional<uint64_t> outlier = outliers.get(spec.id)) {
          outlying.set(spec.id, *outlier);
        }
      } else if (total > threshold) {
        over.set(spec.id, total.value_or(0));
      } else if (stuck.has(spec.id)) {
        unjudged.set(spec.id, 1);
      }
    }
  }

  CounterValues over;
  CounterValues unjudged;  // Each is 1: the counter has a threshold, and its true total is not known.
  CounterValues outlying;
  CounterSet stuck;
};

struct TotalsVerdict {
  CounterValues NamedTotals::*totals;
  Severity severity;
  std::string_view kind;
  std::string_view state;
  std::string_view heading;
  std::string_view advice;
};

constexpr std::array<TotalsVerdict, 3> kTotalsVerdicts{
    {{&NamedTotals::over, Severity::kWarning, "totals_over_threshold", "has counted too many errors",
      "Over the threshold", "Then clear the counters with perfquery -R, and test again."},
     {&NamedTotals::unjudged, Severity::kUnknown, "totals_unknown", "cannot be held against its thresholds",
      "Stuck, and so perhaps over the threshold", "Clear the counters with perfquery -R, and test again."},
     {&NamedTotals::outlying, Severity::kNote, "totals_stand_out", "has counted unusually many errors",
      "Totals that stand out", "They may be old. If they rise, or return once cleared, check the cable."}}};

class TotalsJudge {
 public:
  explicit TotalsJudge(const FabricState& state) {
    if (const auto given = state.results.find<Thresholds>()) {
      thresholds_ = *given;
    }
  }

  NamedTotals named(const PortSample& sample, const CounterValues& outliers) const {
    return {sample, outliers, thresholds_};
  }

  void judge(const CheckedLink& link, const std::array<NamedTotals, 2>& ends) {
    for (const TotalsVerdict& verdict : kTotalsVerdicts) {
      const std::array totals{ends[0].*verdict.totals, ends[1].*verdict.totals};
      if (totals[0].known().empty() && totals[1].known().empty()) {
        continue;
      }
      const size_t worse = totals[0].known().empty() ? 1
                           : totals[1].known().empty()
                               ? 0
                               : link.worse_end(weight_of(totals[0]), weight_of(totals[1]));
      std::vector<std::string> places;
      for (const size_t end : {worse, 1 - worse}) {
        if (!totals.at(end).known().empty()) {
          places.push_back(fmt::format("{} on {}", in_words(verdict, ends.at(end)), link.end_words(end)));
        }
      }
      Finding finding{.severity = verdict.severity,
                      .kind = std::string(verdict.kind),
                      .summary = {},
                      .advice = std::string(verdict.advice),
                      .faults = {"errors"},
                      .detail = fmt::format("{}: {}.", verdict.heading, fmt::join(places, "; ")),
                      .suspects_cable = is_link_error(worst_first(totals.at(worse)).front())};
      if (verdict.severity == Severity::kWarning) {
        finding.advice = fmt::format("{} {}", meaning_of_rises(totals.at(worse)).advice, verdict.advice);
      }
      weighed_.emplace_back(weight_of(totals[0]) + weight_of(totals[1]),
                            link.finding(worse, verdict.state, std::move(finding)));
    }
  }

  void add_to(Findings& findings) && {
    for (Finding& finding : heaviest_first(std::move(weighed_))) {
      findings.push_back(std::move(finding));
    }
  }

 private:
  std::string in_words(const TotalsVerdict& verdict, const NamedTotals& end) const {
    const CounterValues& totals = end.*verdict.totals;
    std::vector<std::string> parts;
    for (const Counter counter : worst_first(totals)) {
      std::string& part = parts.emplace_back(spec_of(counter).ib_name);
      if (verdict.severity != Severity::kUnknown) {
        part += fmt::format(" is {}{}", end.stuck.has(counter) ? "at least " : "",
                            format_count(totals.get(counter).value_or(0)));
      }
      if (const std::optional<uint64_t> threshold = thresholds_.of(counter)) {
        part += fmt::format(" (threshold {})", format_count(*threshold));
      }
    }
    return all_of_them(parts);
  }

  Thresholds thresholds_;
  std::vector<std::pair<double, Finding>> weighed_;
};

}  // namespace

void add_totals(const AnalysedSweep& swept, const FabricState& state, Findings& findings) {
  const Sweep& sweep = *swept.sweep;
  const OutlyingTotals outliers = outlying_totals(swept);
  TotalsJudge totals(state);
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    const size_t peer = cabled_peer(*sweep.topology, port).value_or(port);
    if (peer >= port) {
      totals.judge({*sweep.topology, port},
                   {totals.named(sweep.ports[port], outliers[port]),
                    peer == port ? NamedTotals() : totals.named(sweep.ports[peer], outliers[peer])});
    }
  }
  std::move(totals).add_to(findings);
}

void add_totals(const sysfs::LocalSweep& local, const FabricState& state, Findings& findings) {
  const OutlyingTotals outliers = outlying_totals(local);
  TotalsJudge totals(state);
  for (size_t port = 0; port < local.ports.size(); ++port) {
    totals.judge(CheckedLink(local.ports[port]),
                 {totals.named(local.ports[port].sample, outliers[port]), {}});
  }
  std::move(totals).add_to(findings);
}

}  // namespace ibscope::health
