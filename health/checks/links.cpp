#include "health/checks/links.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "fabric/analysis/links.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/model/display_names.h"
#include "health/checks/cabling.h"
#include "health/checks/uplinks.h"
#include "health/checks/walk_gaps.h"
#include "health/link_knowledge.h"
#include "health/subject.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

constexpr const char* kInactiveAdvice = "If it lasts, check that a subnet manager is running.";

// In the order in which they matter, since a report lists only the first few findings of a kind.
enum class LinkUse : uint8_t { kBetweenSwitches, kBrokenRail, kOther };

class LinkCheck {
 public:
  LinkCheck(const AnalysedTopology& fabric, const Sweep* sweep)
      : topology_(*fabric.topology), analysis_(fabric.analysis), sweep_(sweep) {}

  Findings run() && {
    find_links_of_dead_switches();
    for (const Node& node : topology_.nodes()) {
      check_node(node);
    }
    for (const LinkUse use : {LinkUse::kBetweenSwitches, LinkUse::kBrokenRail, LinkUse::kOther}) {
      for (size_t port = 0; port < topology_.ports().size(); ++port) {
        if (is_reporting_end(port) && use_of(port) == use && !is_counted_with_its_switch(port)) {
          check_link(port);
        }
      }
    }
    note_half_rate_models();
    note_unknown_rates();
    add_lost_uplinks(topology_, analysis_, findings_);
    add_cabling_faults(topology_, analysis_, findings_);
    add_walk_gaps(topology_, findings_);
    if (std::all_of(topology_.ports().begin(), topology_.ports().end(),
                    [](const Port& port) { return port.state == PortState::kUnknown; })) {
      findings_.push_back(
          {.severity = Severity::kNote,
           .kind = "links_from_file",
           .summary = "The topology comes from a file, so no link's state is known.",
           .advice =
               "A link that fails shows only by its error counters, or by a node that stops answering."});
    }
    return std::move(findings_);
  }

 private:
  bool joins_switches(size_t port) const {
    return topology_.node_of(port).is_switch() &&
           topology_.node_of(topology_.peer_of(port).value_or(port)).is_switch();
  }

  // Links that are down together are the switch's fault, and would push other cables past the limit. A single
  // one may as well be the cable's, and keeps its finding.
  void find_links_of_dead_switches() {
    for (size_t port = 0; port < topology_.ports().size(); ++port) {
      const Node& far = topology_.node_of(cabled_peer(topology_, port).value_or(port));
      if (topology_.ports()[port].link == LinkStatus::kDown && joins_switches(port) &&
          far.presence == Presence::kLeft && topology_.node_of(port).presence != Presence::kLeft) {
        down_ports_by_dead_switch_[far.guid].push_back(port);
      }
    }
    std::erase_if(down_ports_by_dead_switch_, [](const auto& entry) { return entry.second.size() < 2; });
  }

  bool is_counted_with_its_switch(size_t port) const {
    const auto has_left = [this](size_t end) { return topology_.node_of(end).presence == Presence::kLeft; };
    // The switch that died last saw these links go down with the other.
    if (joins_switches(port) && has_left(port) && has_left(cabled_peer(topology_, port).value_or(port))) {
      return true;
    }
    const auto dead = down_ports_by_dead_switch_.find(topology_.ports()[port].peer.value_or(PortId()).guid);
    return dead != down_ports_by_dead_switch_.end() &&
           std::binary_search(dead->second.begin(), dead->second.end(), port);
  }

  std::string down_links_words(const Node& dead) const {
    const auto found = down_ports_by_dead_switch_.find(dead.guid);
    if (found == down_ports_by_dead_switch_.end()) {
      return "";
    }
    std::set<std::string> neighbours;
    for (const size_t port : found->second) {
      neighbours.insert(node_words(topology_.node_of(port)));
    }
    return fmt::format(" Its {} to {} are down.", count_of(found->second.size(), "link"),
                       first_few({neighbours.begin(), neighbours.end()}));
  }

  LinkUse use_of(size_t port) const {
    if (joins_switches(port)) {
      return LinkUse::kBetweenSwitches;
    }
    return analysis_.rails.is_down(topology_, port) ? LinkUse::kBrokenRail : LinkUse::kOther;
  }

  // A link is reported from one end only. An end that answers is preferred, and then a switch's end.
  bool is_reporting_end(size_t port) const {
    const auto rank = [&](size_t end) {
      return std::tuple(topology_.node_of(end).presence, !topology_.node_of(end).is_switch(), end);
    };
    return rank(port) <= rank(cabled_peer(topology_, port).value_or(port));
  }

  bool is_silent(const Node& node) const {
    const auto swept = sweep_ != nullptr ? sweep_->topology->find_node(node.guid) : std::nullopt;
    return swept && sweep_->reachable[*swept] == false;
  }

  void check_node(const Node& node) {
    if (node.duplicate_guid) {
      findings_.push_back(
          about(node, {.kind = "duplicate_guid",
                       .summary = fmt::format("Several nodes have the GUID {}, among them {}.",
                                              format_guid(node.guid), node_words(node)),
                       .advice = "Give each its own GUID. Until then their counters cannot be read."}));
    } else if (node.is_switch() && (node.presence == Presence::kLeft || is_silent(node))) {
      findings_.push_back(about(node, {.severity = Severity::kCritical,
                                       .kind = "switch_unreachable",
                                       .summary = fmt::format("Switch {} cannot be reached.{}",
                                                              node_words(node), down_links_words(node)),
                                       .advice = "Check its power and its links."}));
    } else if (node.presence != Presence::kLeft && is_silent(node)) {
      findings_.push_back(
          about(node, {.kind = "node_unreachable",
                       .summary = fmt::format("{} does not answer.", node_words(node)),
                       .advice = "Check whether the host hangs, and that its driver is loaded."}));
    }
  }

  void report(size_t port, std::string kind, std::string_view state, std::string advice) {
    const bool suspects_cable = kind != "link_not_active" && kind != "link_new";
    findings_.push_back(
        about(topology_, port,
              {.kind = std::move(kind),
               .summary = fmt::format("The link from {} {}.", link_words(topology_, port), state),
               .advice = std::move(advice),
               .suspects_cable = suspects_cable}));
  }

  void report_broken_rail(size_t port, size_t peer) {
    const size_t adapter = topology_.node_index_of(topology_.node_of(port).is_switch() ? peer : port);
    const bool down = topology_.ports()[port].link == LinkStatus::kDown;
    report(
        port, down ? "link_down" : "link_not_active",
        fmt::format("is {}, so {} runs with a broken rail", down ? "down" : "up but not Active",
                    analysis_.hosts[adapter]),
        down ? "The host's other links work. Check this cable and its adapter, and drain the host until then."
             : "The host's other links work. If it lasts, check the subnet manager's log for this port.");
  }

  void check_link(size_t index) {
    const Port& port = topology_.ports()[index];
    const std::optional<size_t> peer = cabled_peer(topology_, index);
    if (peer && use_of(index) == LinkUse::kBrokenRail) {
      report_broken_rail(index, *peer);
    } else if (port.link == LinkStatus::kDown && (peer || !port.peer)) {
      // A far end that has been cabled elsewhere has moved, and is not missing.
      report(index, "link_down", "is down",
             joins_switches(index) ? "Reseat or replace the cable, and check that both ports are enabled."
                                   : "If the host is meant to be running, check its cable and its adapter.");
    } else if (is_up_but_not_active(port) || (peer && is_up_but_not_active(topology_.ports()[*peer]))) {
      report(index, "link_not_active", "is up but not Active, and carries no data", kInactiveAdvice);
    } else if (port.awaits_walk) {
      report(index, "link_new", "has come up", "The next walk finds out where it leads.");
      findings_.back().severity = Severity::kNote;
    } else if (port.link == LinkStatus::kUp && !port.peer && !port.peer_ignores_key) {
      report(index, "peer_silent", "is up, but its far end does not answer",
             "Check the node on that cable, and --fabric.mkey-file if the fabric has an M_Key.");
    }
    if (const Degradation& link = analysis_.degraded[index]; link && port.rate) {
      report(index, "link_degraded",
             fmt::format("runs at {} instead of {}", to_string(*port.rate), to_string(link.proper_rate)),
             std::string(link.remedy()));
    }
  }

  void note_unknown_rates() {
    std::vector<std::string> links;
    for (size_t index = 0; index < topology_.ports().size(); ++index) {
      const Port& port = topology_.ports()[index];
      const std::optional<size_t> peer = topology_.peer_of(index);
      if (port.state == PortState::kActive && !port.rate && peer && !topology_.ports()[*peer].rate &&
          is_reporting_end(index)) {
        links.push_back(port_words(topology_, index));
      }
    }
    if (!links.empty()) {
      findings_.push_back(
          {.severity = Severity::kNote,
           .kind = "rate_unknown",
           .summary = fmt::format("Cannot tell whether {} degraded, since speed or width is unknown: {}.",
                                  count_of(links.size(), "link") + (links.size() == 1 ? " is" : " are"),
                                  first_few(links))});
    }
  }

  void note_half_rate_models() {
    std::map<std::pair<uint32_t, uint16_t>, std::vector<size_t>> ports_by_model;
    for (size_t port = 0; port < topology_.ports().size(); ++port) {
      const Node& node = topology_.node_of(port);
      if (analysis_.degraded[port].usual_for_model && node.kind == NodeKind::kAdapter) {
        ports_by_model[{node.vendor_id, node.device_id}].push_back(port);
      }
    }
    for (const auto& [model, ports] : ports_by_model) {
      const size_t example = ports.front();
      findings_.push_back(
          {.severity = Severity::kNote,
           .kind = "model_at_half_rate",
           .summary = fmt::format(
               "Most adapters with device id {:#x} run at {} although {} is enabled: {}, such as {}.",
               model.second, to_string(topology_.ports()[example].rate.value()),
               to_string(analysis_.degraded[example].proper_rate), count_of(ports.size(), "port"),
               port_words(topology_, example)),
           .advice = "Nothing to do for half-rate cards, such as HDR100 or NDR200. Otherwise check the "
                     "cables' rating."});
    }
  }

  const Topology& topology_;
  const TopologyAnalysis& analysis_;
  const Sweep* sweep_;                                             // Null without a current sweep.
  std::map<Guid, std::vector<size_t>> down_ports_by_dead_switch_;  // Each list is sorted.
  Findings findings_;
};

Findings judge_links(const AnalysedTopology& fabric, const FabricState& state) {
  const auto swept = state.results.find<AnalysedSweep>();
  return LinkCheck(fabric, swept ? swept->sweep.get() : nullptr).run();
}

}  // namespace

Check links_check() {
  return {.name = "links",
          .collector = "topology",
          .run = judging(judge_links),
          .why_stale = why_links_are_stale};
}

}  // namespace ibscope::health
