#include "health/subject.h"

#include "fabric/analysis/analysed_topology.h"
#include "fabric/analysis/links.h"
#include "fabric/model/job_table.h"
#include "support/text.h"

namespace ibscope::health {
namespace {

void fill_in_host(const AnalysedTopology& fabric, const std::string& guid, std::string& host) {
  const std::optional<Guid> parsed = host.empty() ? parse_decimal_or_hex(guid) : std::nullopt;
  if (const std::optional<size_t> node = parsed ? fabric.topology->find_node(*parsed) : std::nullopt) {
    host = fabric.analysis.hosts[*node];
  }
}

std::vector<JobCopy> jobs_of(const Finding& finding, const JobTable& table) {
  std::vector<std::string_view> hosts{finding.host, finding.peer_host};
  std::erase(hosts, "");
  std::vector<JobCopy> jobs;
  for (const Job* job : table.on_hosts(hosts)) {
    jobs.push_back(JobCopy::without_hosts(*job));
  }
  return jobs;
}

}  // namespace

Finding about(const Node& node, Finding finding) {
  finding.guid = format_guid(node.guid);
  finding.name = node.name;
  finding.display_name = node.display_name;
  return finding;
}

Finding about(const Topology& topology, size_t port, Finding finding) {
  finding.port = topology.ports()[port].id.number;
  if (const std::optional<size_t> peer = cabled_peer(topology, port)) {
    const Node& node = topology.node_of(*peer);
    finding.peer_guid = format_guid(node.guid);
    finding.peer_name = node.name;
    finding.peer_display_name = node.display_name;
    finding.peer_port = topology.ports()[*peer].id.number;
  }
  return about(topology.node_of(port), std::move(finding));
}

void add_hosts_and_jobs(const FabricState& state, Findings& findings) {
  const auto fabric = state.results.find<AnalysedTopology>();
  const auto table = state.results.find<JobTable>();
  for (Finding& finding : findings) {
    if (fabric) {
      fill_in_host(*fabric, finding.guid, finding.host);
      fill_in_host(*fabric, finding.peer_guid, finding.peer_host);
    }
    if (table) {
      finding.jobs = jobs_of(finding, *table);
    }
  }
}

}  // namespace ibscope::health
