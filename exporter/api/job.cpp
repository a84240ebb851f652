#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "exporter/api/answers.h"
#include "exporter/api/error_order.h"
#include "exporter/api/port_list.h"
#include "fabric/analysis/links.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

// The worst first. Rates play no part, so that a link keeps its place from one sweep to the next.
enum class LinkTrouble : uint8_t { kDown, kUnreachable, kErrors, kDegraded, kRoot, kHeldUp, kNone };

struct JobLink {
  LinkTrouble trouble;
  std::string_view name;
  size_t port;  // The adapter's.

  auto operator<=>(const JobLink&) const = default;
};

class JobAnswer {
 public:
  JobAnswer(const View& view, std::string_view id, size_t offset, size_t limit)
      : view_(view),
        fabric_(latest_fabric(view)),
        ports_(list_fabric_ports(view)),
        offset_(offset),
        limit_(limit) {
    for (const Job& job : view.jobs->jobs()) {
      if (names_job(id, job.id)) {
        parts_.push_back(&job);
        for (const std::string_view host : job.hosts) {
          hosts_.try_emplace(host_key(host), Host{host});
        }
      }
    }
    for (size_t node = 0; node < fabric_.topology->nodes().size(); ++node) {
      const std::string& name = fabric_.analysis.hosts[node];
      if (const auto host = name.empty() ? hosts_.end() : hosts_.find(host_key(name)); host != hosts_.end()) {
        host->second.matched = true;
        add_links_of(node);
      }
    }
    std::sort(links_.begin(), links_.end());
  }

  void operator()(JsonWriter& json) const {
    write_rate_times(json, view_);
    json.key("jobs").array(parts_,
                           [&](const Job* job) { json.object([&] { write_job_fields(json, *job); }); });
    json.field("host_count", hosts_.size());
    write_unmatched(json);
    json.key("node_guids").array(nodes_, [&](Guid guid) { json.value(format_guid(guid)); });
    json.field("link_count", links_.size());
    json.field("down_link_count", count(LinkTrouble::kDown));
    json.field("unreachable_link_count", count(LinkTrouble::kUnreachable));
    const std::span rest = std::span(links_).subspan(std::min(offset_, links_.size()));
    json.key("links").array(rest.first(std::min(limit_, rest.size())), [&](const JobLink& link) {
      json.object([&] {
        json.key("ends").array(ends_of(link.port), [&](size_t end) {
          json.object([&] { write_port_fields(json, view_, ports_, end); });
        });
      });
    });
  }

 private:
  struct Host {
    std::string_view name;
    bool matched = false;
  };

  size_t count(LinkTrouble trouble) const {
    return std::count_if(links_.begin(), links_.end(),
                         [&](const JobLink& link) { return link.trouble == trouble; });
  }

  std::vector<size_t> ends_of(size_t port) const {
    const std::optional<size_t> peer = cabled_peer(*fabric_.topology, port);
    return peer ? std::vector{port, *peer} : std::vector{port};
  }

  void add_links_of(size_t node) {
    const Topology& topology = *fabric_.topology;
    for (size_t port = topology.first_port(node); port < topology.first_port(node + 1); ++port) {
      if (topology.ports()[port].link == LinkStatus::kNone) {
        continue;
      }
      JobLink link{LinkTrouble::kNone, topology.nodes()[node].name, port};
      for (const size_t end : ends_of(port)) {
        link.trouble = std::min(link.trouble, trouble_at(end));
        nodes_.insert(topology.node_of(end).guid);
      }
      links_.push_back(link);
    }
  }

  LinkTrouble trouble_at(size_t end) const {
    const Port& port = fabric_.topology->ports()[end];
    const std::optional<PortFacts> facts = ports_->facts(end);
    if (!facts || port.link == LinkStatus::kDown || is_active(port) == false) {
      return LinkTrouble::kDown;
    }
    if (port.link == LinkStatus::kUnseen ||
        is_reachable(view_, fabric_.topology->node_index_of(end)) == false) {
      return LinkTrouble::kUnreachable;
    }
    if (has_faulty_link(view_, end)) {
      return LinkTrouble::kErrors;
    }
    if (fabric_.analysis.degraded[end]) {
      return LinkTrouble::kDegraded;
    }
    if (facts->role == Role::kRoot) {
      return LinkTrouble::kRoot;
    }
    return facts->held_up || facts->role == Role::kVictim ? LinkTrouble::kHeldUp : LinkTrouble::kNone;
  }

  // Besides the hosts, it writes the two usual causes: another spelling, and adapters that name no host.
  void write_unmatched(JsonWriter& json) const {
    std::vector<std::string_view> unmatched;
    for (const auto& [key, host] : hosts_) {
      if (!host.matched) {
        unmatched.push_back(host.name);
      }
    }
    std::string_view similar;
    size_t without_host = 0;
    for (size_t index = 0; index < fabric_.topology->nodes().size(); ++index) {
      const Node& node = fabric_.topology->nodes()[index];
      without_host += node.kind == NodeKind::kAdapter && fabric_.analysis.hosts[index].empty() ? 1 : 0;
      if (similar.empty() && !unmatched.empty() && !node.is_switch() &&
          has_word(node.name, unmatched.front())) {
        similar = node.name;
      }
    }
    json.key("unmatched_hosts").array(unmatched);
    json.field("similar_adapter_name", similar);
    json.field("hostless_adapter_count", without_host);
  }

  // "node1" is in "node1-ib", but "node10" and "bignode1" are other hosts.
  static bool has_word(std::string_view name, std::string_view host) {
    const size_t start = find_in_any_case(name, host);
    if (start == std::string_view::npos ||
        (start > 0 && std::isalnum(static_cast<unsigned char>(name[start - 1])) != 0)) {
      return false;
    }
    const std::string_view rest = name.substr(start + host.size());
    return rest.empty() || std::isdigit(static_cast<unsigned char>(rest.front())) == 0;
  }

  const View& view_;
  const AnalysedTopology& fabric_;
  std::shared_ptr<const PortList> ports_;
  size_t offset_;
  size_t limit_;
  std::vector<const Job*> parts_;
  std::map<std::string, Host> hosts_;  // By host_key().
  std::set<Guid> nodes_;
  std::vector<JobLink> links_;
};

}  // namespace

Answer answer_job(const View& view, const http::NamedValues& query) {
  const Parameters parameters(query, {"id", "limit", "offset"});
  const std::optional<std::string> id = parameters.text("id");
  const size_t offset = parameters.number("offset").value_or(0);
  const size_t limit = parameters.number("limit").value_or(SIZE_MAX);
  if (!id) {
    throw Error("id is needed");
  }
  if (!view.jobs) {
    throw Unavailable(view.why_missing("jobs"));
  }
  return JobAnswer(view, *id, offset, limit);
}

}  // namespace ibscope::api
