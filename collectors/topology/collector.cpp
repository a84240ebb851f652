#include "collectors/topology/collector.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "collectors/compat/treydock.h"
#include "collectors/context.h"
#include "collectors/topology/link_metrics.h"
#include "collectors/topology/metrics.h"
#include "fabric/analysis/host_rule.h"
#include "fabric/discovery/merge.h"
#include "fabric/formats/node_name_map.h"
#include "fabric/formats/saved_topology.h"
#include "support/error.h"
#include "support/log.h"
#include "support/memory.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;
using metrics::Metric;
using metrics::Type;

constexpr Metric kLinkChanges{"infiniband_topology_link_changes_total", Type::kCounter,
                              "Links that came, went or changed their rate from one walk to the next."};

struct TopologySettings {
  std::string node_name_map;
  std::string expected;
  std::string host_pattern{HostRule::kDefaultPattern};
  Duration forget_after = 24h;
};

Topology with_names(const Topology& topology, const NodeNameMap& names) {
  std::vector<Node> nodes = topology.nodes();
  for (Node& node : nodes) {
    const auto mapped = names.find(node.guid);
    node.name = mapped == names.end() ? node.description : mapped->second;
  }
  return {std::move(nodes), topology.ports()};
}

// A saved file says what was plugged in, and nothing of whether it is up now.
Topology without_states(const Topology& topology) {
  std::vector<Port> ports = topology.ports();
  for (Port& port : ports) {
    port.state = PortState::kUnknown;
  }
  return {topology.nodes(), std::move(ports)};
}

bool are_equal(const metrics::LabelRows& one, const metrics::LabelRows& other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [](const auto& left, const auto& right) { return left.text() == right.text(); });
}

// The operator's files.
struct SiteFiles {
  NodeNameMap names = {};
  std::shared_ptr<const ExpectedCabling> expected = {};
};

class TopologyCollector final : public Collector {
 public:
  TopologyCollector(Context& context, const TopologySettings& settings)
      : context_(context), settings_(settings), host_rule_(settings.host_pattern) {
    if (const std::vector<std::string> errors = read_files({}); !errors.empty()) {
      throw Error(errors.front());
    }
    if (!context.settings.topology_file.empty()) {
      adopt(without_states(load_saved_topology(context.settings.topology_file)));
    }
  }

  Collected collect(const Deadline& deadline) override {
    const bool walks = context_.settings.topology_file.empty();
    if (walks) {
      walk(deadline);
      return_free_memory();
    } else {
      adopt(*current_->topology);
    }
    if (std::exchange(current_is_served_, true)) {
      return {.unchanged = true};
    }
    Collected collected;
    add_topology_metrics(current_, collected.snapshot);
    add_topology_health(*current_, collected.snapshot);
    if (walks) {
      collected.snapshot.add(kLinkChanges, {}, link_changes_);
    }
    if (current_->treydock) {
      current_->treydock->add_links(collected.snapshot);
    }
    return collected;
  }

  std::vector<std::string> reload() override {
    if (settings_.node_name_map.empty() && settings_.expected.empty()) {
      return {};
    }
    std::vector<std::string> errors = read_files(*files_.get());
    context_.request_run("topology");
    return errors;
  }

 private:
  // A file that cannot be read leaves its part of `files` as it is.
  std::vector<std::string> read_files(SiteFiles files) {
    std::vector<std::string> errors;
    const auto load_into = [&errors](auto& result, const std::string& path, auto load) {
      try {
        if (!path.empty()) {
          result = load(path);
        }
      } catch (const Error& error) {
        errors.emplace_back(error.what());
      }
    };
    load_into(files.names, settings_.node_name_map, [&](const std::string& path) {
      NodeNameMap names = load_node_name_map(path);
      // It may be half written, and every series of a node that is renamed starts anew.
      if (names.empty() && !files.names.empty()) {
        throw Error(fmt::format("{}: has no names now; dropping them all takes a restart", path));
      }
      return names;
    });
    std::optional<Topology> expected =
        files.expected ? std::optional(files.expected->topology) : std::nullopt;
    load_into(expected, settings_.expected, load_saved_topology);
    if (expected) {
      files.expected = std::make_shared<const ExpectedCabling>(with_names(*expected, files.names));
    }
    files_.set(std::make_shared<const SiteFiles>(std::move(files)));
    return errors;
  }

  void walk(const Deadline& deadline) {
    Topology found = context_.fabric.walk(deadline);
    const bool first = !current_;
    const auto previous =
        first ? std::make_shared<const Topology>(context_.state.take_topology()) : current_->topology;
    found = merge_with_previous(*previous, found, context_.clock.wall_time(), settings_.forget_after);
    if (!adopt(std::move(found))) {
      return;
    }
    const Topology& topology = *current_->topology;
    if (!first) {
      link_changes_ += count_link_changes(*previous, topology);
    }
    for (const Node& node : topology.nodes()) {
      if (node.duplicate_guid) {
        log::warn("several nodes have the GUID {}; their counters are withheld", format_guid(node.guid));
      }
    }
    context_.state.save(topology);
  }

  // Names it and hands it to the other collectors. False if nothing has changed.
  bool adopt(Topology topology) {
    const std::shared_ptr<const SiteFiles> files = files_.get();
    topology = with_names(topology, files->names);
    if (current_ && files == files_of_current_ && topology == *current_->topology) {
      return false;
    }
    auto fabric = std::make_shared<LabelledTopology>(std::make_shared<const Topology>(std::move(topology)),
                                                     host_rule_, files->expected);
    // Slow collectors hold on to the old topology, and most changes leave its labels as they were.
    if (current_ && are_equal(*fabric->port_labels, *current_->port_labels)) {
      fabric->port_labels = current_->port_labels;
    }
    if (context_.settings.compat.treydock) {
      fabric->treydock = std::make_shared<const compat::Treydock>(fabric->topology);
    }
    current_ = std::move(fabric);
    files_of_current_ = files;
    current_is_served_ = false;
    context_.topology.set(current_);
    return true;
  }

  Context& context_;
  const TopologySettings settings_;
  const HostRule host_rule_;
  Latest<SiteFiles> files_;
  std::shared_ptr<const SiteFiles> files_of_current_;
  std::shared_ptr<const LabelledTopology> current_;
  bool current_is_served_ = false;
  uint64_t link_changes_ = 0;
};

Flag host_pattern_flag(std::string& pattern) {
  Flag flag = text_flag("collector.topology.host-pattern", "REGEX", pattern,
                        "Finds the host's name in an adapter's description: the first group, else the match");
  // Compiled here as well, so that a mistake is reported with the flag's name.
  flag.set = [set = flag.set](std::string_view text) {
    const HostRule checked{std::string(text)};
    set(text);
  };
  return flag;
}

}  // namespace

CollectorSpec topology_collector() {
  auto settings = std::make_shared<TopologySettings>();
  return {.name = "topology",
          .summary = "Nodes, links and their health, from a walk of the fabric",
          .schedule = {.interval = 1min, .timeout = 5min, .max_time_share = 0.1},
          .flags = {text_flag("node-name-map", "FILE", settings->node_name_map,
                              "Names for nodes, one 'GUID \"name\"' to a line"),
                    text_flag("topology.expected", "FILE", settings->expected,
                              "A saved ibnetdiscover output to hold the cabling against"),
                    host_pattern_flag(settings->host_pattern),
                    duration_flag("collector.topology.forget-after", settings->forget_after,
                                  "How long a link that is down, or a node that has left, is remembered")},
          .create = [settings](Context& context) {
            return std::make_unique<TopologyCollector>(context, *settings);
          }};
}

}  // namespace ibscope
