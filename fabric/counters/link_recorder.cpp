#include "fabric/counters/link_recorder.h"

#include "fabric/analysis/links.h"
#include "fabric/model/job_table.h"

namespace ibscope {
namespace {

using Restart = LinkHistory::Restart;

// A host that shuts down closes its adapters one after another.
constexpr std::chrono::minutes kDropsCountAsTogether{2};

bool was_read(const PortSample& sample) {
  return sample.totals.known().has(Counter::kLinkDowned);
}

bool is_working_link(const Port& port) {
  return port.link == LinkStatus::kUp && !is_up_but_not_active(port);
}

// Returns the ports that stayed up and have nothing for the history. Finding them in order costs far less
// than going link by link, since a link's ends lie far apart in memory.
std::vector<bool> quiet_ports(const Sweep& before, const Sweep& after) {
  std::vector<bool> quiet(after.ports.size());
  for (size_t port = 0; before.topology == after.topology && port < quiet.size(); ++port) {
    const CounterValues& from = before.ports[port].totals;
    const CounterValues& to = after.ports[port].totals;
    quiet[port] = was_read(before.ports[port]) && is_working_link(after.topology->ports()[port]) &&
                  to.get(Counter::kRcvData) >= from.get(Counter::kRcvData) &&
                  std::all_of(kLinkErrorCounters.begin(), kLinkErrorCounters.end(),
                              [&](Counter counter) { return to.get(counter) == from.get(counter); });
  }
  return quiet;
}

void note_jobs(LinkHistory::Spell& outage, const std::vector<const Job*>& jobs) {
  outage.drops_under_jobs += jobs.empty() ? 0 : 1;
  for (const Job* job : jobs) {
    if (outage.jobs.size() < LinkHistory::kMostJobs &&
        std::find(outage.jobs.begin(), outage.jobs.end(), job->id) == outage.jobs.end()) {
      outage.jobs.emplace_back(job->id);
    }
  }
}

// Marks the outages of hosts and switches that lost all their links at once. This is done as it happens,
// since what is known of their other links changes later.
class RestartFinder {
 public:
  RestartFinder(const AnalysedTopology& fabric, LinkHistory& history, TimePoint previous_sweep, TimePoint now)
      : fabric_(fabric),
        topology_(*fabric.topology),
        history_(history),
        lately_(previous_sweep - kDropsCountAsTogether),
        now_(now) {}

  void run() {
    for (const std::vector<size_t>& nodes : machines_with_outages()) {
      judge(nodes);
    }
  }

 private:
  // Returns the nodes of each: a switch, all adapters of a host, or an adapter whose host is not known.
  std::vector<std::vector<size_t>> machines_with_outages() {
    std::map<std::string, std::vector<size_t>> hosts;
    std::map<size_t, std::vector<size_t>> others;
    for (const auto& [link, spells] : history_.links()) {
      if (!history_.has_open_outage(link, now_)) {
        continue;
      }
      for (const PortId end : {link.one, link.other.value_or(link.one)}) {
        const size_t node = topology_.find_node(end.guid).value();
        if (const std::string& host = fabric_.analysis.hosts[node]; !host.empty()) {
          hosts.try_emplace(host_key(host));
        } else if (topology_.nodes()[node].is_switch() ||
                   topology_.nodes()[node].kind == NodeKind::kAdapter) {
          others[node] = {node};
        }
      }
    }
    for (size_t node = 0; !hosts.empty() && node < topology_.nodes().size(); ++node) {
      if (const auto host = hosts.find(host_key(fabric_.analysis.hosts[node])); host != hosts.end()) {
        host->second.push_back(node);
      }
    }
    std::vector<std::vector<size_t>> machines;
    machines.reserve(hosts.size() + others.size());
    for (auto& [host, nodes] : hosts) {
      machines.push_back(std::move(nodes));
    }
    for (auto& [node, nodes] : others) {
      machines.push_back(std::move(nodes));
    }
    return machines;
  }

  struct Outages {
    std::vector<std::pair<LinkHistory::Spell*, uint8_t>> spells;  // Each with the machine's end of its link.
    bool all_links_out = true;
  };

  Outages outages_of(const std::vector<size_t>& nodes) {
    Outages found;
    for (const size_t node : nodes) {
      for (size_t index = topology_.first_port(node); index < topology_.first_port(node + 1); ++index) {
        const Port& port = topology_.ports()[index];
        const LinkHistory::Link link = link_of(topology_, index);
        LinkHistory::Spell* outage = history_.open_outage(link, now_);
        if (outage != nullptr) {
          found.spells.emplace_back(outage, link.one == port.id ? 0 : 1);
        }
        // A link that the walk did not reach may well be up, unless its node has left. The one to a switch's
        // own aggregation node is not counted by anything that outlives the switch.
        const std::optional<size_t> peer = topology_.peer_of(index);
        const bool unseen =
            port.link == LinkStatus::kUnseen && topology_.nodes()[node].presence != Presence::kLeft;
        const bool may_be_up = (is_working_link(port) || unseen) &&
                               !(peer && topology_.node_of(*peer).kind == NodeKind::kAggregation);
        found.all_links_out &= !may_be_up || (outage != nullptr && outage->unsettled >= lately_);
      }
    }
    return found;
  }

  void judge(const std::vector<size_t>& nodes) {
    const Outages outages = outages_of(nodes);
    const bool is_switch = topology_.nodes()[nodes.front()].is_switch();
    if (is_switch && outages.spells.size() < 2) {
      return;
    }
    Restart shared{.of = outages.spells.size() > 1 ? Restart::Of::kHost : Restart::Of::kHostWithOneLink,
                   .drops = UINT64_MAX,
                   .drops_under_jobs = UINT64_MAX};
    shared.of = is_switch ? Restart::Of::kSwitch : shared.of;
    for (const auto& [outage, end] : outages.spells) {
      shared.drops = std::min(shared.drops, outage->drops());
      shared.drops_under_jobs = std::min(shared.drops_under_jobs, outage->drops_under_jobs);
    }
    for (const auto& [outage, end] : outages.spells) {
      // Most drops of a switch's links are counted only once it is back, and the others long before.
      const bool in_time =
          outage->first >= lately_ || (is_switch && outage->drops() == 1 && outage->unsettled >= lately_);
      std::optional<Restart>& restart = outage->restart;
      if (restart && restart->of == shared.of && restart->end == end) {
        restart->drops = std::max(restart->drops, shared.drops);
        restart->drops_under_jobs = std::max(restart->drops_under_jobs, shared.drops_under_jobs);
      } else if (outages.all_links_out && in_time && (!restart || restart->of < shared.of)) {
        restart = shared;
        restart->end = end;
      }
    }
  }

  const AnalysedTopology& fabric_;
  const Topology& topology_;
  LinkHistory& history_;
  const TimePoint lately_;
  const TimePoint now_;
};

}  // namespace

void LinkRecorder::add(const AnalysedTopology& fabric, std::shared_ptr<const Sweep> sweep,
                       const JobTable* jobs) {
  const Topology& topology = *sweep->topology;
  history_.forget_old(sweep->started);
  if (previous_ && previous_->topology != sweep->topology) {
    history_.forget_links_if([&](const LinkHistory::Link& link) {
      const std::optional<size_t> port = topology.find_port(link.one);
      return !port || link_of(topology, *port) != link;
    });
    std::erase_if(held_, [&](const auto& entry) { return !topology.find_port(entry.first); });
  }
  if (previous_) {
    const std::vector<bool> quiet = quiet_ports(*previous_, *sweep);
    for (size_t port = 0; port < topology.ports().size(); ++port) {
      const size_t peer = cabled_peer(topology, port).value_or(port);
      if (peer >= port && !(quiet[port] && quiet[peer])) {
        note_link(fabric, *sweep, port, jobs);
      }
    }
    RestartFinder(fabric, history_, previous_->started, sweep->started).run();
    hold_last_readings(*sweep);
  }
  previous_ = std::move(sweep);
}

void LinkRecorder::note_new_cables(const CableReplacements& replacements) {
  if (!previous_) {
    return;
  }
  for (const auto& [port, time] :
       take_new_replacements(*previous_->topology, replacements, cables_noted_until_)) {
    history_.start_afresh(link_of(*previous_->topology, port), time);
  }
}

LinkHistory::Readings LinkRecorder::readings_of(const Sweep& sweep, size_t port) const {
  const PortSample& after = sweep.ports[port];
  if (!was_read(after)) {
    return {};
  }
  if (const auto earlier = previous_->topology->same_port(*sweep.topology, port);
      earlier && was_read(previous_->ports[*earlier])) {
    return {&previous_->ports[*earlier], &after};
  }
  const auto held = held_.find(sweep.topology->ports()[port].id);
  return held == held_.end() ? LinkHistory::Readings() : LinkHistory::Readings{&held->second, &after};
}

void LinkRecorder::hold_last_readings(const Sweep& sweep) {
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    const PortId id = sweep.topology->ports()[port].id;
    if (was_read(sweep.ports[port])) {
      held_.erase(id);
    } else if (const auto earlier = previous_->topology->same_port(*sweep.topology, port);
               earlier && was_read(previous_->ports[*earlier])) {
      held_[id] = previous_->ports[*earlier];
    }
  }
}

void LinkRecorder::note_link(const AnalysedTopology& fabric, const Sweep& sweep, size_t port,
                             const JobTable* jobs) {
  const Topology& topology = *sweep.topology;
  const std::optional<size_t> peer = cabled_peer(topology, port);
  const std::optional<size_t> earlier = previous_->topology->same_port(*sweep.topology, port);
  const bool stayed_up = is_working_link(topology.ports()[port]) && earlier &&
                         is_working_link(previous_->topology->ports()[*earlier]);
  LinkHistory::Spell* outage =
      history_.note(link_of(topology, port),
                    {readings_of(sweep, port), peer ? readings_of(sweep, *peer) : LinkHistory::Readings()},
                    stayed_up, sweep.started);
  if (outage != nullptr && jobs != nullptr) {
    const std::array nodes{topology.node_index_of(port), topology.node_index_of(peer.value_or(port))};
    note_jobs(*outage, jobs->on_hosts(fabric.hosts_of(nodes)));
  }
}

}  // namespace ibscope
