#include <algorithm>

#include "exporter/api/answers.h"
#include "exporter/api/parameters.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope::api {
namespace {

constexpr size_t kUsualSearchLimit = 10;
// Shorter text is not matched against GUIDs: a few digits, such as a host's number, occur in many by chance.
constexpr size_t kShortestGuidPart = 5;

// How well a text matches, the best first.
enum class Match : uint8_t { kWhole, kStart, kPart, kNone };

Match match_of(std::string_view text, std::string_view wanted) {
  const size_t place = find_in_any_case(text, wanted);
  if (place == std::string_view::npos) {
    return Match::kNone;
  }
  if (place > 0) {
    return Match::kPart;
  }
  return text.size() == wanted.size() ? Match::kWhole : Match::kStart;
}

struct Hit {
  Match match;
  std::string_view name;
  size_t index;

  // Of two names that match equally well, the shorter is closer to the search text, and sorts first.
  bool operator<(const Hit& other) const {
    return std::tuple(match, name.size(), name, index) <
           std::tuple(other.match, other.name.size(), other.name, other.index);
  }
};

class NodeSearch {
 public:
  NodeSearch(const AnalysedTopology& fabric, const std::string& text)
      : fabric_(fabric), text_(text), host_(host_key(text)), guid_part_(text) {
    // A GUID may be given as ibstat, sysfs or the subnet manager's log write it: with colons, or without 0x.
    std::erase(guid_part_, ':');
    guid_ = parse_decimal_or_hex(find_in_any_case(guid_part_, "0x") == 0 ? guid_part_ : "0x" + guid_part_);
  }

  std::vector<Hit> hits() const {
    std::vector<Hit> found;
    for (size_t node = 0; node < fabric_.topology->nodes().size(); ++node) {
      if (const Match match = match_node(node); match != Match::kNone) {
        found.push_back({match, fabric_.topology->nodes()[node].name, node});
      }
    }
    return found;
  }

 private:
  Match match_node(size_t index) const {
    const Node& node = fabric_.topology->nodes()[index];
    const std::string& host = fabric_.analysis.hosts[index];
    // Only a whole display name counts, or a search for a switch would find the adapters that are told by it.
    if ((!host.empty() && host_key(host) == host_) || match_of(node.display_name, text_) == Match::kWhole) {
      return Match::kWhole;
    }
    Match best = std::min({match_of(node.name, text_), match_of(node.description, text_),
                           match_of(host, text_), match_guid(node.guid)});
    if (!node.is_switch()) {
      for (const Port& port : fabric_.topology->ports_of(index)) {
        best = std::min(best, match_guid(port.port_guid));
      }
    }
    return best;
  }

  Match match_guid(Guid guid) const {
    if (!guid_ || guid == 0 || guid_part_.size() < kShortestGuidPart) {
      return Match::kNone;
    }
    return guid == *guid_ ? Match::kWhole : match_of(format_guid(guid), guid_part_);
  }

  const AnalysedTopology& fabric_;
  std::string text_;
  std::string host_;
  std::string guid_part_;
  std::optional<Guid> guid_;
};

std::vector<Hit> find_jobs(const std::vector<Job>& jobs, std::string_view text) {
  std::vector<Hit> found;
  for (size_t index = 0; index < jobs.size(); ++index) {
    const Job& job = jobs[index];
    const Match match =
        std::min({match_of(job.id, text), match_of(job.name, text), match_of(job.user, text)});
    if (match != Match::kNone) {
      found.push_back({match, job.id, index});
    }
  }
  return found;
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
  const std::string text(trim(parameters.text("text").value_or("")));
  const size_t limit = parameters.number("limit").value_or(kUsualSearchLimit);
  if (text.empty()) {
    throw Error("text needs a value");
  }
  return [&view, &fabric = swept_fabric(view), text, limit](JsonWriter& json) {
    const std::vector<Hit> nodes = NodeSearch(fabric, text).hits();
    json.field("node_count", nodes.size());
    write_best_hits(json.key("nodes"), nodes, limit,
                    [&](size_t node) { write_node_fields(json, fabric, node); });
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
