#include "exporter/api/error_order.h"

#include "exporter/api/latest_fabric.h"
#include "fabric/counters/error_totals.h"

namespace ibscope::api {
namespace {

// The least important first.
enum ErrorClass : uint8_t { kNotRead, kOldTotals, kRising, kOutlyingTotals, kFaultyLink };

struct ErrorScorer {
  const LinkHistory& history;
  const RisingErrors& rising;
  TimePoint now;

  std::pair<int, double> score(const LinkHistory::Link& link, PortId port, const PortSample& sample,
                               const CounterValues& outliers) const {
    double faults = 0;
    for (const LinkHistory::Spell& spell : history.spells_of(link)) {
      if (spell.is_current(now) && !spell.is_slight() && !spell.is_explained_by_restart()) {
        for (size_t index = 0; index < kLinkErrorCounters.size(); ++index) {
          faults +=
              weight_of(kLinkErrorCounters.at(index), spell.counts.at(port == link.one ? 0 : 1).at(index));
        }
      }
    }
    double rises = 0;
    for (const auto& [counter, count] : rising.rises_of(link.device, port)) {
      rises += weight_of(counter, count);
    }
    for (const auto& score :
         {std::pair(kFaultyLink, faults), {kOutlyingTotals, weight_of(outliers)}, {kRising, rises}}) {
      if (score.second > 0) {
        return score;
      }
    }
    return {sample.totals.known().empty() ? kNotRead : kOldTotals, weight_of(sample.totals)};
  }
};

std::pair<int, double> score_of_swept(const View& view, size_t port, const CounterValues& outliers) {
  const Sweep& sweep = *view.sweep->sweep;
  return ErrorScorer{view.sweep->links, view.sweep->errors, view.now}.score(
      link_of(*sweep.topology, port), sweep.topology->ports()[port].id, sweep.ports[port], outliers);
}

}  // namespace

std::vector<std::pair<int, double>> score_by_errors(const View& view, bool local) {
  std::vector<std::pair<int, double>> scores;
  if (local) {
    const ErrorScorer scorer{view.local->links, view.local->errors, view.now};
    for (const CounterValues& outliers : outlying_totals(*view.local)) {
      const sysfs::LocalSweep::Port& port = view.local->ports[scores.size()];
      scores.push_back(scorer.score({port.device, port.id}, port.id, port.sample, outliers));
    }
  } else if (view.sweep) {
    const OutlyingTotals outliers = outlying_totals(*view.sweep);
    for (size_t port = 0; port < latest_fabric(view).topology->ports().size(); ++port) {
      const std::optional<size_t> swept = swept_port(view, port);
      scores.push_back(swept ? score_of_swept(view, *swept, outliers[*swept])
                             : std::pair<int, double>(kNotRead, 0));
    }
  }
  return scores;
}

bool has_faulty_link(const View& view, size_t port) {
  const std::optional<size_t> swept = swept_port(view, port);
  return swept && score_of_swept(view, *swept, {}).first == kFaultyLink;
}

}  // namespace ibscope::api
