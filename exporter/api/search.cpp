#include <algorithm>

#include "exporter/api/answers.h"
#include "exporter/api/node_search.h"
#include "exporter/api/parameters.h"
#include "exporter/api/port_search.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope::api {
namespace {

constexpr size_t kUsualSearchLimit = 10;

std::vector<Hit> find_jobs(const std::vector<Job>& jobs, std::string_view text) {
  const std::string_view id = after_word(text, "job").value_or(after_word(text, "jobid").value_or(text));
  std::vector<Hit> found;
  for (size_t index = 0; index < jobs.size(); ++index) {
    const Job& job = jobs[index];
    const Match match = std::min({match_of(job.id, id), match_of(job.name, text), match_of(job.user, text)});
    if (match != Match::kNone) {
      found.push_back({match, job.id, index});
    }
  }
  return found;
}

void write_port_hits(JsonWriter& json, const AnalysedTopology& fabric, std::span<const PortHit> hits) {
  json.array(hits, [&](const PortHit& hit) {
    json.object([&] {
      write_node_fields(json, fabric, hit.node);
      json.field("port",
                 hit.port ? std::optional(fabric.topology->ports()[*hit.port].id.number) : std::nullopt);
      json.field("found_by", hit.by);
    });
  });
}

void write_best_hits(JsonWriter& json, std::vector<Hit> hits, size_t limit,
                     const std::function<void(size_t)>& write_fields) {
  std::sort(hits.begin(), hits.end());
  json.array(std::span(hits).first(std::min(limit, hits.size())), [&](const Hit& hit) {
    json.object([&] {
      write_fields(hit.index);
      json.field("exact", hit.match == Match::kWhole);
    });
  });
}

}  // namespace

Answer answer_search(const View& view, const http::NamedValues& query) {
  const Parameters parameters(query, {"text", "limit"});
  std::string text(trim(parameters.text("text").value_or("")));
  // ibnetdiscover puts names and GUIDs in quotes, which are easily copied with them.
  if (text.size() > 2 && text.starts_with('"') && text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  const size_t limit = parameters.number("limit").value_or(kUsualSearchLimit);
  if (text.empty()) {
    throw Error("text needs a value");
  }
  return [&view, &fabric = latest_fabric(view), text, limit](JsonWriter& json) {
    const std::vector<Hit> nodes = search_nodes(fabric, text);
    json.field("node_count", nodes.size());
    write_best_hits(json.key("nodes"), nodes, limit,
                    [&](size_t node) { write_node_fields(json, fabric, node); });
    const std::vector<PortHit> ports = search_ports(view, text);
    json.field("port_count", ports.size());
    write_port_hits(json.key("ports"), fabric, std::span(ports).first(std::min(limit, ports.size())));
    if (!view.jobs) {
      json.field("job_count", std::nullopt);
      json.field("jobs", std::nullopt);
      return;
    }
    const std::vector<Hit> jobs = find_jobs(view.jobs->jobs(), text);
    json.field("job_count", jobs.size());
    write_best_hits(json.key("jobs"), jobs, limit,
                    [&](size_t job) { write_job_fields(json, view.jobs->jobs()[job]); });
  };
}

}  // namespace ibscope::api
