#include "health/checks/errors.h"

#include <fmt/format.h>

#include <set>

#include "fabric/counters/error_totals.h"
#include "fabric/model/display_names.h"
#include "fabric/model/job_table.h"
#include "health/checked_link.h"
#include "health/checks/restarts.h"
#include "health/checks/totals.h"
#include "health/error_words.h"
#include "health/local_ports.h"
#include "support/date.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

using Spell = LinkHistory::Spell;

// Packets on their way to a link that has just gone down are discarded.
constexpr std::chrono::minutes kDiscardsAroundAnOutage{1};

// What rose on one link, apart from what a restart explains.
class LinkErrors {
 public:
  LinkErrors(const CheckedLink& link, const LinkHistory& history, const RisingErrors& rising, TimePoint read,
             const FabricState& state)
      : link_(link), spells_(history.spells_of(link.id())), read_(read), state_(state) {
    for (const Spell& spell : spells_) {
      if (!spell.is_explained_by_restart() && !spell.closed) {
        add(spell);
      }
    }
    for (size_t end = 0; end < link.end_count(); ++end) {
      for (const CounterSpec& spec : kCounters) {
        const auto rise = rising.rises().find({link.id().device, link.end(end), spec.id});
        if (rise != rising.rises().end() && !is_link_error(spec.id) &&
            !comes_with_an_outage(spec.id, rise->second)) {
          add(end, spec.id, rise->second);
        }
      }
    }
  }

  bool empty() const { return all_.known().empty(); }
  double weight() const { return weight_of(all_); }

  Finding finding() const {
    const size_t end = link_.worse_end(weight_of(ends_[0]), weight_of(ends_[1]));
    // A link's old drops must not lend their weight to the harmless errors that it has now.
    const Meaning meaning = meaning_of_rises(faulty_ ? all_ : others_);
    const bool quiet = last_fault_ && !faulty_ && meaning.severity == Severity::kNote;
    const TimePoint last = faulty_ || quiet ? last_fault_.value() : last_other_;
    Finding finding{
        .severity = meaning.severity,
        .kind = quiet ? "errors_stopped" : "errors_rising",
        .summary = {},
        .advice = std::string(quiet ? "If nothing was repaired, the fault may come back." : meaning.advice),
        .last_error_age_seconds = std::max(0.0, to_seconds(state_.now - last)),
        .faults = {"errors"},
        .only_drops = drops_ > 0 && worst_first(all_).size() == 1,
        .suspects_cable = last_fault_.has_value(),
        .has_drops = drops_ > 0};
    const std::string ago = format_span(state_.now - last);
    if (link_.is_down() && drops_ == 1 && finding.only_drops) {
      finding.faults = {"down"};
      finding.detail = fmt::format("It went down {} ago.{}", ago, ended_jobs());
      return link_.finding(end, "is down", std::move(finding));
    }
    finding.detail = fmt::format("{} The last {} came {} ago.{}", rises(end),
                                 drops_ > 0 ? "drop or error" : "error", ago, ended_jobs());
    return link_.finding(end, quiet ? "has been quiet since " + clock_time(last) : trouble(),
                         std::move(finding));
  }

 private:
  static void add_to(CounterValues& values, Counter counter, uint64_t count) {
    if (count > 0) {
      values.set(counter, values.get(counter).value_or(0) + count);
    }
  }

  void add(const Spell& spell) {
    for (size_t end = 0; end < link_.end_count(); ++end) {
      for (size_t index = 0; index < kLinkErrorCounters.size(); ++index) {
        add_to(ends_.at(end), kLinkErrorCounters.at(index), spell.counts.at(end).at(index));
        add_to(all_, kLinkErrorCounters.at(index), index == 0 ? 0 : spell.counts.at(end).at(index));
      }
    }
    add_to(all_, Counter::kLinkDowned, spell.drops());
    drops_ += spell.drops();
    since_ = std::min(since_, spell.since);
    last_fault_ = std::max(last_fault_.value_or(spell.last), spell.last);
    faulty_ |= spell.is_current(read_);
    jobs_.insert(spell.jobs.begin(), spell.jobs.end());
  }

  void add(size_t end, Counter counter, const RisingErrors::Rise& rise) {
    for (CounterValues* values : {&ends_.at(end), &all_, &others_}) {
      add_to(*values, counter, rise.count);
    }
    since_ = std::min(since_, rise.since);
    last_other_ = std::max(last_other_, rise.last);
  }

  bool comes_with_an_outage(Counter counter, const RisingErrors::Rise& rise) const {
    // No outage is on record if the drop was not counted, or came before the first reading.
    if (counter == Counter::kXmitDiscards && link_.is_down()) {
      return true;
    }
    return std::any_of(spells_.begin(), spells_.end(), [&](const Spell& spell) {
      return spell.outage && rise.since >= spell.since - kDiscardsAroundAnOutage &&
             rise.last <= spell.unsettled + kDiscardsAroundAnOutage;
    });
  }

  std::string trouble() const {
    if (drops_ == 0) {
      return "has errors";
    }
    return fmt::format("went down {}{}", drops_ == 1 ? "once" : count_of(drops_, "time"),
                       worst_first(all_).size() > 1 ? " and has errors" : "");
  }

  std::string rises(size_t end) const {
    // Rounded up, since the span must hold every rise.
    const std::string span = format_span(state_.now - since_, Rounding::kUp);
    std::string text = fmt::format("{} in the last {} on {}", rises_in_words(ends_.at(end)),
                                   span == "1 second" ? "second" : span, link_.end_words(end));
    if (const size_t far = 1 - end; !ends_.at(far).known().empty()) {
      text += fmt::format("; {} on {}", rises_in_words(ends_.at(far)), link_.end_words(far));
    }
    return text + '.';
  }

  // The jobs that still run are named with those of any other finding.
  std::string ended_jobs() const {
    std::set<std::string, std::less<>> ended = jobs_;
    const auto table = state_.results.find<JobTable>();
    for (size_t job = 0; table && !ended.empty() && job < table->jobs().size(); ++job) {
      if (const auto running = ended.find(table->jobs()[job].id); running != ended.end()) {
        ended.erase(running);
      }
    }
    if (ended.empty()) {
      return "";
    }
    return fmt::format(" It dropped under job{} {}{}.", ended.size() > 1 ? "s" : "",
                       first_few({ended.begin(), ended.end()}), table ? ", now ended" : "");
  }

  std::string clock_time(TimePoint time) const {
    const auto age = std::chrono::duration_cast<WallTime::duration>(state_.now - time);
    return format_date(state_.wall_time - age);
  }

  const CheckedLink& link_;
  const std::span<const Spell> spells_;
  const TimePoint read_;  // Only a reading can show that a link has fallen quiet.
  const FabricState& state_;
  std::array<CounterValues, 2> ends_;
  CounterValues all_;     // Of both ends, with each drop counted once.
  CounterValues others_;  // Those of `all_` that are no link errors, and are remembered only for minutes.
  uint64_t drops_ = 0;
  bool faulty_ = false;  // A spell of link errors is current.
  TimePoint since_ = TimePoint::max();
  std::optional<TimePoint> last_fault_;
  TimePoint last_other_ = TimePoint::min();
  std::set<std::string, std::less<>> jobs_;
};

Findings judge_rises(const std::vector<CheckedLink>& links, const LinkHistory& history,
                     const RisingErrors& rising, TimePoint read, const FabricState& state) {
  std::vector<std::pair<double, Finding>> weighed;
  for (const CheckedLink& link : links) {
    if (const LinkErrors errors(link, history, rising, read, state); !errors.empty()) {
      weighed.emplace_back(errors.weight(), errors.finding());
    }
  }
  return heaviest_first(std::move(weighed));
}

Finding only_one_reading() {
  return {.severity = Severity::kUnknown,
          .kind = "no_data",
          .summary = "Cannot tell whether errors rise: the counters have been read only once.",
          .advice = "Ask again in a moment."};
}

std::vector<CheckedLink> links_with_rises(const AnalysedSweep& swept) {
  const Topology& topology = *swept.sweep->topology;
  std::map<size_t, CheckedLink> by_first_port;
  const auto add = [&](PortId id) {
    if (const std::optional<size_t> port = topology.find_port(id)) {
      const CheckedLink link(topology, *port);
      by_first_port.emplace(link.port(0), link);
    }
  };
  for (const auto& [link, spells] : swept.links.links()) {
    add(link.one);
  }
  for (const auto& [source, rise] : swept.errors.rises()) {
    add(source.port);
  }
  std::vector<CheckedLink> links;
  links.reserve(by_first_port.size());
  for (const auto& [port, link] : by_first_port) {
    links.push_back(link);
  }
  return links;
}

void add_ports_without_rises(const Sweep& sweep, const FabricRates& rates, Findings& findings) {
  std::vector<std::string> ports;
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    if (!sweep.ports[port].totals.known().empty() && !rates.ports[port].read_before) {
      ports.push_back(port_words(*sweep.topology, port));
    }
  }
  if (!ports.empty()) {
    findings.push_back({.severity = Severity::kNote,
                        .kind = "totals_only",
                        .summary = fmt::format("The file does not tell whether errors rise on {}: {}.",
                                               count_of(ports.size(), "port"), first_few(ports))});
  }
}

Findings judge_errors(const AnalysedSweep& swept, const FabricState& state) {
  Findings findings =
      judge_rises(links_with_rises(swept), swept.links, swept.errors, swept.sweep->started, state);
  add_totals(swept, state, findings);
  add_restarts(swept, state.now, findings);
  if (!swept.rates && state.is_from_ibdiagnet()) {
    findings.push_back(
        {.severity = Severity::kNote,
         .kind = "totals_only",
         .summary = "Errors are judged by their totals alone: the file does not tell whether they rise."});
  } else if (!swept.rates) {
    findings.push_back(only_one_reading());
  } else if (state.is_from_ibdiagnet()) {
    add_ports_without_rises(*swept.sweep, *swept.rates, findings);
  }
  if (swept.sweep->switches_only) {
    findings.push_back(
        {.severity = Severity::kNote,
         .kind = "switches_only",
         .summary = "Only switches are polled, so errors and waits at adapters and routers are not seen.",
         .advice = "Run ibscope --local-only on those hosts, or leave out --collector.perf.switches-only."});
  }
  return findings;
}

Findings judge_local_errors(const sysfs::LocalSweep& local, const FabricState& state) {
  const std::vector<CheckedLink> ports(local.ports.begin(), local.ports.end());
  Findings findings = judge_rises(ports, local.links, local.errors, local.time, state);
  add_totals(local, state, findings);
  if (!local.has_baseline && !local.ports.empty()) {
    findings.push_back(only_one_reading());
  }
  return findings;
}

}  // namespace

Check errors_check() {
  return {.name = "errors", .collector = "perf", .run = judging(judge_errors)};
}

Check local_errors_check() {
  return local_check("errors", judge_local_errors);
}

}  // namespace ibscope::health
