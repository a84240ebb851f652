// Whose traffic a root is
//
// Counters do not say whose packets crossed a port, but a lossless fabric makes the senders of a full link
// wait. So the parties to a root are the senders that it holds up and, on a last hop, its receiver. Hosts
// that merely share a leaf with them are not.
//
//  1. If the parties that run jobs have none in common, one job suffers from another.
//  2. If some party runs no job, as storage does not, or runs several, the traffic could be anybody's.
//  3. Otherwise one job is held up. The traffic is its own if it also has a host at the lower end of the
//     root's link.
//
// Where no adapter shows its waits, the senders behind the victims stand in for the held ones. They may
// include bystanders, so they can show that only one job is there, but not that two are hurt.

#include "fabric/jobs/harm.h"

#include <algorithm>
#include <map>
#include <set>

namespace ibscope {
namespace {

// The components of a heterogeneous job, 812+0 and 812+1, talk to each other.
std::string_view whole_job_id(const Job& job) {
  return job.id.substr(0, job.id.find('+'));
}

class HarmJudge {
 public:
  HarmJudge(const AnalysedTopology& fabric, const JobTable& jobs) : fabric_(fabric), jobs_(jobs) {}

  // Leaves the harm unknown where the jobs do not settle it.
  void judge(AssessedRoot& assessed) const {
    const Root& root = *assessed.root;
    const std::set<size_t> parties = parties_to(root);
    std::map<std::string_view, size_t> parties_in_job;
    size_t in_any_job = 0;
    const Job* any_job = nullptr;
    for (const size_t node : parties) {
      std::set<std::string_view> ids;
      for (const Job* job : jobs_on(node)) {
        ids.insert(whole_job_id(*job));
        any_job = job;
      }
      in_any_job += ids.empty() ? 0 : 1;
      for (const std::string_view id : ids) {
        ++parties_in_job[id];
      }
    }
    if (any_job == nullptr) {
      return;
    }
    const Harm if_strangers = root.held_senders.empty() ? Harm::kUnknown : Harm::kOtherJobs;
    if (std::none_of(parties_in_job.begin(), parties_in_job.end(),
                     [&](const auto& job) { return job.second == in_any_job; })) {
      assessed.harm = if_strangers;
      return;
    }
    if (in_any_job < parties.size() || parties_in_job.size() > 1) {
      return;
    }
    if (root.end_nodes.empty() || runs_on_any(*any_job, root.end_nodes)) {
      assessed.harm = Harm::kOwnTraffic;
      assessed.owner = any_job;
    } else if (std::none_of(root.end_nodes.begin(), root.end_nodes.end(),
                            [this](size_t node) { return jobs_on(node).empty(); })) {
      assessed.harm = if_strangers;
    }
  }

 private:
  std::vector<const Job*> jobs_on(size_t node) const { return jobs_.on_host(fabric_.analysis.hosts[node]); }

  bool runs_on_any(const Job& job, const std::vector<size_t>& nodes) const {
    const std::vector<const Job*> there = jobs_.on_hosts(fabric_.hosts_of(nodes));
    return std::any_of(there.begin(), there.end(),
                       [&](const Job* other) { return whole_job_id(*other) == whole_job_id(job); });
  }

  // Empty if no sender is known: a receiver alone does not tell who waits for it.
  std::set<size_t> parties_to(const Root& root) const {
    const Topology& topology = *fabric_.topology;
    const std::vector<size_t> senders = root.senders(topology);
    std::set<size_t> nodes(senders.begin(), senders.end());
    const std::optional<size_t> peer = topology.peer_of(root.evidence.receiver_port.value_or(root.port));
    if (!nodes.empty() && peer && !topology.node_of(*peer).is_switch()) {
      nodes.insert(topology.node_index_of(*peer));
    }
    return nodes;
  }

  const AnalysedTopology& fabric_;
  const JobTable& jobs_;
};

std::vector<size_t> narrowed_end_nodes(const Topology& topology, const Root& root) {
  std::set<size_t> held_here;
  for (const HeldSender& sender : root.held_senders) {
    const std::optional<size_t> entry = topology.peer_of(sender.port);
    if (entry && topology.node_index_of(*entry) == topology.node_index_of(root.port)) {
      held_here.insert(topology.node_index_of(sender.port));
    }
  }
  std::vector<size_t> nodes = root.end_nodes;
  std::erase_if(nodes, [&](size_t node) { return !held_here.contains(node); });
  return nodes.empty() ? root.end_nodes : nodes;
}

std::vector<std::string> hosts_of_senders(const AnalysedTopology& fabric,
                                          const std::vector<HeldSender>& senders) {
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  for (const HeldSender& sender : senders) {
    std::string name = fabric.host_or_name(fabric.topology->node_index_of(sender.port));
    if (seen.insert(name).second) {
      hosts.push_back(std::move(name));
    }
  }
  return hosts;
}

}  // namespace

bool AssessedRoot::actionable() const {
  return !root->suspected && root->cause != Cause::kUnknown && harm != Harm::kOwnTraffic &&
         (harm != Harm::kUnknown || !root->intermittent);
}

std::vector<HeldJob> jobs_of_senders(const AnalysedTopology& fabric, const std::vector<HeldSender>& senders,
                                     const JobTable& jobs) {
  std::map<const Job*, std::optional<double>> longest;
  for (const HeldSender& sender : senders) {
    for (const Job* job : jobs.on_host(fabric.analysis.hosts[fabric.topology->node_index_of(sender.port)])) {
      longest[job] = std::max(longest[job], sender.share);
    }
  }
  std::vector<HeldJob> held;
  held.reserve(longest.size());
  for (const auto& [job, share] : longest) {
    held.push_back({job, share});
  }
  std::stable_sort(held.begin(), held.end(),
                   [](const HeldJob& one, const HeldJob& other) { return one.share > other.share; });
  return held;
}

AssessedRoot assess_root(const AnalysedTopology& fabric, const Root& root, const JobTable* jobs) {
  AssessedRoot assessed{.root = &root,
                        .end_nodes = narrowed_end_nodes(*fabric.topology, root),
                        .held_hosts = hosts_of_senders(fabric, root.held_senders)};
  if (jobs != nullptr) {
    assessed.held_jobs = jobs_of_senders(fabric, root.held_senders, *jobs);
  }
  if (root.cause == Cause::kSlowReceiver || root.cause == Cause::kDegradedLink ||
      root.cause == Cause::kCreditLoop) {
    assessed.harm = Harm::kFault;
  } else if (jobs != nullptr && root.cause != Cause::kUnknown) {
    // Without a cause, no link is known to be full of anybody's traffic.
    HarmJudge(fabric, *jobs).judge(assessed);
  }
  return assessed;
}

std::vector<AssessedRoot> assess_roots(const AnalysedTopology& fabric, const std::vector<Root>& roots,
                                       const JobTable* jobs) {
  std::vector<AssessedRoot> assessed;
  assessed.reserve(roots.size());
  for (const Root& root : roots) {
    assessed.push_back(assess_root(fabric, root, jobs));
  }
  std::stable_sort(assessed.begin(), assessed.end(), [](const AssessedRoot& one, const AssessedRoot& other) {
    return std::pair(!one.actionable(), one.root->suspected) <
           std::pair(!other.actionable(), other.root->suspected);
  });
  return assessed;
}

}  // namespace ibscope
