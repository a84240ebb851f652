// What a job's links counted
//
// The links are read in batches of a few switches, which bounds each query's length, the series that it reads
// and its answer. The queries return only the steps in which something was amiss. Since silence is then good
// news, further queries count the steps in which each port had data at all.

#include "exporter/postmortem/read_fabric.h"

#include <fmt/core.h>

#include <algorithm>

#include "exporter/postmortem/link_faults.h"
#include "fabric/congestion/diagnosis.h"

namespace ibscope::postmortem {
namespace {

constexpr size_t kMostLinksInBatch = 40;
constexpr size_t kMostSwitchesInBatch = 8;
// No device is known to have a longer tick than the time of 32 bytes on each of four lanes.
constexpr double kLongestTickBytes = 128;
// Besides two scrapes, a step may lack this share of its samples and still count as known.
constexpr double kToleratedLoss = 0.1;

struct LinkBatch {
  promql::Values adapters = {};  // For uplinks, the switches above.
  promql::Values switches = {};
  promql::Values ports = {};  // The numbers at either end.
  size_t links = 0;

  // This also matches some ports of other hosts, whose series are then ignored.
  std::string both_ends() const {
    promql::Values guids = adapters;
    guids.insert(switches.begin(), switches.end());
    return promql::one_of("guid", guids) + ',' + promql::one_of("port", ports);
  }
  std::string far_ends() const {
    return promql::one_of("guid", switches) + ',' + promql::one_of("port", ports);
  }
  std::string near_ends() const { return promql::one_of("guid", adapters); }
};

std::vector<LinkBatch> batches_of(std::vector<Link> links) {
  std::sort(links.begin(), links.end(),
            [](const Link& one, const Link& other) { return one.far < other.far; });
  std::vector<LinkBatch> batches;
  for (const Link& link : links) {
    if (batches.empty() || batches.back().links == kMostLinksInBatch ||
        (batches.back().switches.size() == kMostSwitchesInBatch &&
         !batches.back().switches.contains(link.far.guid))) {
      batches.emplace_back();
    }
    LinkBatch& batch = batches.back();
    batch.adapters.insert(link.near.guid);
    batch.switches.insert(link.far.guid);
    batch.ports.insert({link.near.port, link.far.port});
    ++batch.links;
  }
  return batches;
}

PortKey port_key_of(const Series& series) {
  return {series.label("guid"), series.label("port")};
}

class FabricReader {
 public:
  FabricReader(Prometheus& prometheus, const FabricScope& scope, const History& history)
      : prometheus_(prometheus),
        scope_(scope),
        history_(history),
        grid_(history.grid),
        fabric_{.name = scope.name} {}

  FabricHistory read() && {
    fabric_.swept = prometheus_.steps_of(fmt::format("group({})", known_in_step(sweep_clock(), "")), grid_);
    totals_count_drops_ = serves_link_downed();
    read_links();
    for (const LinkBatch& batch : batches_of(fabric_.links)) {
      read_errors(batch);
      read_states(batch);
      read_waits(batch);
      read_traffic(batch);
      read_coverage(batch);
      // The length of an adapter's tick is seldom known, so its ticks are enough.
      count_steps("port_transmit_wait_ticks_total", {batch.near_ends()}, &PortHistory::steps_with_waits);
    }
    read_uplinks();
    read_roots(prometheus_, scope_, history_, fabric_);
    read_display_names();
    return std::move(fabric_);
  }

 private:
  std::string sweep_clock() const { return scope_.selector("exporter_sweep_clock_seconds_total", {}); }

  // With --metrics.profile=lean, a port that has never dropped shows only by its total that it was read.
  bool serves_link_downed() {
    const std::string served = scope_.selector("exporter_errors_read_ports", {R"(counter="link_downed")"});
    const std::string query =
        fmt::format("group(count_over_time({}))", promql::samples_in(served, scope_.seen));
    return !prometheus_.at(query, scope_.seen.end).empty();
  }

  // Gives the series that have enough samples in each step. A renamed node's two series count together.
  std::string known_in_step(const std::string& series, std::string_view labels) const {
    const double expected = to_seconds(grid_.step) / to_seconds(scope_.cadence.scrape);
    return fmt::format("sum by(job,instance,{})(count_over_time({}))>={}", labels,
                       promql::in_step(series, grid_, 2 * scope_.cadence.resolution),
                       std::max<int64_t>(1, static_cast<int64_t>(expected * (1 - kToleratedLoss))));
  }

  // Dividing by the sweep clock keeps a rate steady, however many sweeps fall in a step.
  std::string per_second(const std::string& series) const {
    return fmt::format("max by(guid,port)({}/on(job,instance)group_left(){})",
                       promql::rise(series, "guid,port", grid_), promql::rise(sweep_clock(), "", grid_));
  }

  // Calls `take` for each series that is of one of the job's ports.
  void for_its_ports(std::vector<Series> found, const auto& take) {
    for (Series& series : found) {
      if (const auto port = fabric_.ports.find(port_key_of(series)); port != fabric_.ports.end()) {
        take(series, port->second);
      }
    }
  }

  std::vector<Link> links_matching(const std::vector<std::string>& matchers) {
    const std::string query =
        fmt::format("sum by(guid,port,name,peer_guid,peer_port,peer_name,peer_kind)(count_over_time({}))",
                    promql::samples_in(scope_.selector("link_info", matchers), scope_.seen));
    std::vector<Series> rows = prometheus_.at(query, scope_.seen.end);
    // A node that was renamed goes by the name that it had for longest.
    std::stable_sort(rows.begin(), rows.end(),
                     [](const Series& one, const Series& other) { return one.value() > other.value(); });
    std::vector<Link> links;
    std::set<std::pair<PortKey, PortKey>> known;
    for (const Series& row : rows) {
      const Link link{.near = port_key_of(row),
                      .far = {row.label("peer_guid"), row.label("peer_port")},
                      .to_switch = row.label("peer_kind") == "switch"};
      fabric_.names.try_emplace(link.near.guid, row.label("name"));
      fabric_.names.try_emplace(link.far.guid, row.label("peer_name"));
      if (known.emplace(link.near, link.far).second) {
        links.push_back(link);
      }
    }
    return links;
  }

  void read_links() {
    promql::Values adapters;
    for (const auto& [guid, host] : scope_.host_by_guid) {
      adapters.insert(guid);
    }
    for (const promql::Values& batch : promql::in_batches(adapters)) {
      for (Link& link : links_matching({promql::one_of("guid", batch)})) {
        if (const auto host = scope_.host_by_guid.find(link.near.guid); host != scope_.host_by_guid.end()) {
          link.host = host->second;
          fabric_.ports.try_emplace(link.near);
          fabric_.ports.try_emplace(link.far);
          fabric_.links.push_back(std::move(link));
        }
      }
    }
    std::sort(fabric_.links.begin(), fabric_.links.end(),
              [](const Link& one, const Link& other) { return one.far < other.far; });
  }

  std::vector<Series> error_rises(const std::string& ports, const promql::Values& counters) {
    const std::string errors =
        scope_.selector("port_errors_total", {ports, promql::one_of("counter", counters)});
    const std::string query = promql::rise_or_first_count(
        errors, "guid,port,counter", scope_.selector("port_all_errors_total", {ports}), "guid,port", grid_);
    return one_exporter_each(prometheus_.over(query, grid_), {"guid", "port", "counter"});
  }

  void read_errors(const LinkBatch& batch) {
    promql::Values counters;
    for (const Counter counter : kExaminedErrors) {
      counters.emplace(spec_of(counter).label);
    }
    for_its_ports(error_rises(batch.both_ends(), counters), [](Series& series, PortHistory& port) {
      for (const Counter counter : kExaminedErrors) {
        if (spec_of(counter).label == series.label("counter")) {
          port.errors[counter] = series.steps;
        }
      }
    });
    const std::string bits =
        scope_.selector("port_phy_errors_total", {batch.both_ends(), R"(stage="symbol")"});
    for_its_ports(
        one_exporter_each(prometheus_.over(promql::rise(bits, "guid,port", grid_), grid_), {"guid", "port"}),
        [](Series& series, PortHistory& port) { port.bit_errors = std::move(series.steps); });
  }

  void read_states(const LinkBatch& batch) {
    const std::string up = promql::in_step(scope_.selector("port_up", {batch.both_ends()}), grid_);
    for_its_ports(prometheus_.over(fmt::format("group by(guid,port)(min_over_time({})==0)", up), grid_),
                  [](Series& series, PortHistory& port) { port.down = std::move(series.steps); });

    // These series exist only while something is amiss. last_over_time() keeps their names.
    const std::string findings = fmt::format(
        R"q({{__name__=~"infiniband_(port_degraded|port_reading_saturated|port_phy_ber_exceeded|congestion_root)",{},{}}})q",
        batch.both_ends(), promql::equal("fabric", scope_.name));
    const std::string query = fmt::format("group by(__name__,guid,port,counter,stage)(last_over_time({})>0)",
                                          promql::in_step(findings, grid_));
    for_its_ports(prometheus_.over(query, grid_), [](Series& series, PortHistory& port) {
      const std::string metric = series.label("__name__");
      if (metric.ends_with("degraded")) {
        port.degraded = std::move(series.steps);
      } else if (metric.ends_with("saturated")) {
        port.stuck[series.label("counter")] = std::move(series.steps);
      } else if (metric.ends_with("exceeded")) {
        port.high_bit_error_rate[series.label("stage")] = std::move(series.steps);
      } else {
        port.root = std::move(series.steps);
      }
    });
  }

  void read_waits(const LinkBatch& batch) {
    const double stalled = CongestionThresholds().stalled;
    const std::string stall =
        per_second(scope_.selector("port_transmit_wait_seconds_total", {batch.both_ends()}));
    for_its_ports(prometheus_.over(fmt::format("clamp_max({}>={},1)", stall, stalled), grid_),
                  [](Series& series, PortHistory& port) { port.stall = std::move(series.steps); });

    const auto of_adapters = [&](std::string_view metric) {
      return scope_.selector(metric, {batch.near_ends()});
    };
    const Millis slack = 2 * scope_.cadence.resolution;
    const std::string query =
        fmt::format("{}*{}/max by(guid,port)(max_over_time({}))>={} unless on(guid,port)count_over_time({})",
                    per_second(of_adapters("port_transmit_wait_ticks_total")), kLongestTickBytes,
                    promql::in_step(of_adapters("port_capacity_bytes_per_second"), grid_, slack), stalled,
                    promql::in_step(of_adapters("port_transmit_wait_seconds_total"), grid_, slack));
    for_its_ports(prometheus_.over(query, grid_),
                  [](Series& series, PortHistory& port) { port.possible_stall = std::move(series.steps); });
  }

  void read_traffic(const LinkBatch& batch) {
    for (const std::string_view metric : {"port_transmit_bytes_total", "port_receive_bytes_total"}) {
      const std::string bytes = scope_.selector(metric, {batch.near_ends()});
      const std::string query = fmt::format("max({}) or 0*group(count_over_time({}))", per_second(bytes),
                                            promql::in_step(bytes, grid_, 2 * scope_.cadence.resolution));
      raise_to(fabric_.busiest, prometheus_.steps_of(query, grid_));
    }
  }

  void count_steps(std::string_view metric, const std::vector<std::string>& matchers,
                   size_t PortHistory::*count) {
    // A subquery's times are multiples of its step, as the shifted grid's are.
    const std::string query =
        fmt::format("count_over_time(group by(guid,port)({})[{}ms:{}ms])",
                    known_in_step(scope_.selector(metric, matchers), "guid,port"),
                    std::max<int64_t>((grid_.end() - grid_.start).count() - 1, 1), grid_.step.count());
    for_its_ports(prometheus_.at(query, grid_.end() + promql::shift_of(grid_)),
                  [&](Series& series, PortHistory& port) {
                    port.*count = std::max(port.*count, static_cast<size_t>(series.value()));
                  });
  }

  void read_coverage(const LinkBatch& batch) {
    count_steps("port_errors_total", {batch.both_ends(), R"(counter="link_downed")"},
                &PortHistory::steps_with_errors);
    if (totals_count_drops_) {
      count_steps("port_all_errors_total", {batch.both_ends()}, &PortHistory::steps_with_errors);
    }
    count_steps("port_transmit_wait_seconds_total", {batch.both_ends()}, &PortHistory::steps_with_waits);
  }

  // Returns the hosts' switches, or none if all hosts share them and so need no link between switches.
  promql::Values switches_with_traffic_between() const {
    std::map<std::string, promql::Values> by_host;
    promql::Values all;
    for (const Link& link : fabric_.links) {
      by_host[link.host].insert(link.far.guid);
      all.insert(link.far.guid);
    }
    const bool shared =
        std::all_of(by_host.begin(), by_host.end(), [&](const auto& host) { return host.second == all; });
    return shared ? promql::Values() : all;
  }

  void read_uplinks() {
    std::set<PortKey> far_ends;
    // Turned round, they are batched by the hosts' switches, as the hosts' links are.
    std::vector<Link> from_above;
    for (const promql::Values& batch :
         promql::in_batches(switches_with_traffic_between(), kMostSwitchesInBatch * 4)) {
      for (Link& link : links_matching({promql::one_of("guid", batch), R"(peer_kind="switch")"})) {
        // A link between two of the job's switches is met from both ends.
        if (!far_ends.contains(link.near)) {
          far_ends.insert(link.far);
          fabric_.ports.try_emplace(link.near);
          fabric_.ports.try_emplace(link.far);
          from_above.push_back({.near = link.far, .far = link.near});
          fabric_.uplinks.push_back(std::move(link));
        }
      }
    }
    for (const LinkBatch& batch : batches_of(std::move(from_above))) {
      read_errors(batch);
      read_states(batch);
      read_coverage(batch);
    }
  }

  void read_display_names() {
    promql::Values guids;
    for (const auto& [guid, name] : fabric_.names) {
      guids.insert(guid);
    }
    for (const promql::Values& batch : promql::in_batches(guids)) {
      const std::string shown = scope_.selector("node_display_info", {promql::one_of("guid", batch)});
      const std::string query = fmt::format("group by(guid,name,display_name)(count_over_time({}))",
                                            promql::samples_in(shown, scope_.seen));
      for (const Series& row : prometheus_.at(query, scope_.seen.end)) {
        // A host has a factory's name, and so a display name, for a while as it boots.
        if (std::string& name = fabric_.names[row.label("guid")]; name == row.label("name")) {
          name = row.label("display_name");
        }
      }
    }
  }

  Prometheus& prometheus_;
  const FabricScope& scope_;
  const History& history_;
  const Grid& grid_;
  FabricHistory fabric_;
  bool totals_count_drops_ = false;
};

}  // namespace

FabricHistory read_fabric(Prometheus& prometheus, const FabricScope& scope, const History& history) {
  return FabricReader(prometheus, scope, history).read();
}

std::vector<Series> one_exporter_each(std::vector<Series> rises,
                                      const std::vector<std::string_view>& labels) {
  std::stable_sort(rises.begin(), rises.end(), [](const Series& one, const Series& other) {
    return sum_of(one.steps) > sum_of(other.steps);
  });
  std::set<std::vector<std::string>> seen;
  std::vector<Series> kept;
  for (Series& series : rises) {
    std::vector<std::string> key;
    key.reserve(labels.size());
    for (const std::string_view label : labels) {
      key.push_back(series.label(label));
    }
    if (seen.insert(std::move(key)).second) {
      kept.push_back(std::move(series));
    }
  }
  return kept;
}

}  // namespace ibscope::postmortem
