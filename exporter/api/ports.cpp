#include <algorithm>
#include <set>

#include "exporter/api/answers.h"
#include "exporter/api/cable_fields.h"
#include "exporter/api/error_order.h"
#include "exporter/api/port_list.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

// In the order of kPortOrders.
enum class PortOrder : uint8_t { kGuid, kName, kHot, kStall, kUtilisation, kTransmit, kReceive, kErrors };

constexpr std::array<std::string_view, 4> kKindChoices{"switch", "adapter", "router", "aggregation"};
constexpr std::array<std::string_view, 3> kTierChoices{"leaf", "spine", "core"};

class PortFilter {
 public:
  explicit PortFilter(const Parameters& parameters)
      : name_(parameters.text("name")),
        job_(parameters.text("job")),
        number_(parameters.number("port", UINT8_MAX)),
        kind_(parameters.choice("kind", kKindChoices)),
        tier_(parameters.choice("tier", kTierChoices)),
        guids_(parameters.guids("guid")) {
    for (const std::string& host : parameters.all("host")) {
      hosts_.insert(host_key(host));
    }
  }

  bool needs_hosts() const { return job_ || !hosts_.empty(); }
  bool needs_jobs() const { return job_.has_value(); }

  // Returns nothing unless a job is asked for.
  std::optional<bool> job_is_running(const JobTable* table) const {
    if (!job_) {
      return std::nullopt;
    }
    return std::any_of(table->jobs().begin(), table->jobs().end(),
                       [&](const Job& job) { return is_wanted(job); });
  }

  bool accepts(const PortFacts& port, const JobTable* jobs) const {
    return (!name_ || find_in_any_case(port.name, *name_) != std::string_view::npos) &&
           (!number_ || port.id.number == *number_) &&
           (!kind_ || to_string(port.kind) == kKindChoices.at(*kind_)) &&
           (!tier_ || port.tier == kTierChoices.at(*tier_)) &&
           (hosts_.empty() || (!port.host.empty() && hosts_.contains(host_key(port.host)))) &&
           (guids_.empty() || guids_.contains(port.id.guid) ||
            (port.port_guid != 0 && guids_.contains(port.port_guid))) &&
           (!job_ || runs_job(jobs->on_host(port.host)));
  }

 private:
  bool runs_job(const std::vector<const Job*>& jobs) const {
    return std::any_of(jobs.begin(), jobs.end(), [&](const Job* job) { return is_wanted(*job); });
  }

  bool is_wanted(const Job& job) const { return job_ && names_job(*job_, job.id); }

  std::optional<std::string> name_;
  std::optional<std::string> job_;
  std::optional<size_t> number_;
  std::optional<size_t> kind_;
  std::optional<size_t> tier_;
  std::set<Guid> guids_;
  std::set<std::string> hosts_;
};

struct RankedPort {
  // The highest score sorts first. An unknown value scores -1, and so sorts last.
  std::pair<int, double> score;
  std::string_view name;
  size_t index = 0;

  bool operator<(const RankedPort& other) const {
    return std::tie(other.score, name, index) < std::tie(score, other.name, other.index);
  }
};

// Whether the port's ticks, of unknown length, are enough to make it stalled.
bool may_be_stalled(const PortFacts& port, double stalled_from) {
  return port.adapter_wait && port.adapter_wait->stall_share_at_most >= stalled_from;
}

std::optional<double> times_peers(const PortFacts& port) {
  return port.adapter_wait ? port.adapter_wait->times_median : std::nullopt;
}

bool is_wait_outlier(const PortFacts& port, double stalled_from) {
  return port.adapter_wait && port.adapter_wait->far_more_than_peers() && may_be_stalled(port, stalled_from);
}

// The classes of the orders hot and stall, the least important first.
enum WaitClass : uint8_t {
  kOthers,
  kWaitsALittle,
  kMayBeStalled,
  kHeldUp,
  kStalled,
  kOutlier,
  kConfirmedRoot
};

// Returns nothing for a port whose waits are too short to matter.
std::optional<std::pair<int, double>> score_of_waits(const PortFacts& port, double stalled_from) {
  const double ticks = port.rates->wait_ticks_per_second.value_or(-1);
  if (is_wait_outlier(port, stalled_from)) {
    return std::pair(kOutlier, ticks);
  }
  if (const double stall = port.rates->stall_share.value_or(-1); stall >= stalled_from) {
    return std::pair(kStalled, stall);
  }
  if (port.held_up && port.adapter_wait) {
    return std::pair(kHeldUp, ticks);
  }
  if (may_be_stalled(port, stalled_from)) {
    return std::pair(kMayBeStalled, ticks);
  }
  return std::nullopt;
}

std::pair<int, double> score_of(const PortFacts& port, PortOrder order, double stalled_from) {
  const PortRates& rates = *port.rates;
  const double stall = rates.stall_share.value_or(-1);
  switch (order) {
    case PortOrder::kHot:
      if (port.role == Role::kRoot) {
        return {kConfirmedRoot, stall};
      }
      return score_of_waits(port, stalled_from).value_or(std::pair(kOthers, rates.utilisation.value_or(-1)));
    case PortOrder::kStall:
      return score_of_waits(port, stalled_from)
          .value_or(stall > 0 ? std::pair(kWaitsALittle, stall)
                              : std::pair(kOthers, rates.wait_ticks_per_second.value_or(-1)));
    case PortOrder::kUtilisation:
      return {0, rates.utilisation.value_or(-1)};
    case PortOrder::kTransmit:
      return {0, rates.transmit_bytes_per_second.value_or(-1)};
    case PortOrder::kReceive:
      return {0, rates.receive_bytes_per_second.value_or(-1)};
    case PortOrder::kErrors:
    case PortOrder::kGuid:
    case PortOrder::kName:
      break;
  }
  return {};
}

std::vector<bool> select_ports(const PortList& list, const PortFilter& filter, bool with_peers,
                               const JobTable* jobs) {
  std::vector<bool> selected(list.size());
  for (size_t index = 0; index < list.size(); ++index) {
    if (const std::optional<PortFacts> port = list.facts(index); port && filter.accepts(*port, jobs)) {
      selected[index] = true;
      selected[with_peers ? port->peer.value_or(index) : index] = true;
    }
  }
  return selected;
}

void write_counters(JsonWriter& json, const PortFacts& port) {
  if (port.sample == nullptr || port.sample->totals.known().empty()) {
    for (const std::string_view unknown : {"stuck_counters", "rising_errors"}) {
      json.field(unknown, std::nullopt);
    }
    return;
  }
  std::vector<std::string_view> stuck;
  for (const CounterSpec& spec : kCounters) {
    if (port.sample->saturated.has(spec.id)) {
      stuck.push_back(spec.label);
    }
  }
  json.key("stuck_counters").array(stuck);
  write_rising_errors(json.key("rising_errors"), &port);
}

void write_totals(JsonWriter& json, const PortFacts& port) {
  json.key("totals").object([&] {
    for (const CounterSpec& spec : kCounters) {
      if (const auto count = port.sample != nullptr ? port.sample->totals.get(spec.id) : std::nullopt) {
        json.field(spec.label, std::to_string(*count));
      }
    }
  });
}

double stalled_threshold(const View& view) {
  return (view.congestion ? view.congestion->thresholds : CongestionThresholds()).stalled;
}

struct PortsAnswer {
  const View& view;
  bool local;
  bool with_totals;
  double stalled_from;
  std::shared_ptr<const PortList> list;
  bool with_cables = false;
  std::optional<bool> job_running = {};
  size_t matching = 0;
  std::vector<RankedPort> ports = {};

  void operator()(JsonWriter& json) const {
    json.field("scope", local ? "local" : "fabric");
    list->write_times(json);
    json.field("job_running", job_running);
    json.field("port_count", matching);
    json.key("ports").array(ports,
                            [&](const RankedPort& port) { json.object([&] { write(json, port.index); }); });
  }

  void write(JsonWriter& json, size_t index) const {
    const PortFacts port = list->facts(index).value();
    list->write_place(json, index);
    write_traffic_fields(json, *port.rates);
    json.field("receive_bytes_per_second", port.rates->receive_bytes_per_second);
    json.field("tick_rule_wrong", port.rates->tick_rule_wrong);
    json.field("wait_times_peers", times_peers(port));
    json.field("wait_outlier",
               times_peers(port) ? std::optional(is_wait_outlier(port, stalled_from)) : std::nullopt);
    const bool diagnosed = view.congestion && !local && !port.rates->not_polled;
    json.field("congestion", diagnosed ? role_name(port.role, port.waits_were_seen) : "");
    const bool judged_sender = diagnosed && port.kind != NodeKind::kSwitch && port.waits_were_seen;
    json.field("held_up", port.held_up || judged_sender ? std::optional(port.held_up) : std::nullopt);
    write_counters(json, port);
    write_jobs(json, local ? nullptr : view.jobs.get(), {&port.job_host, port.job_host.empty() ? 0U : 1U});
    if (with_totals) {
      write_totals(json, port);
    }
    if (with_cables) {
      write_error_totals(json.key("errors"), &port);
      write_cable_fields(json, view, index);
    }
  }
};

}  // namespace

void write_rising_errors(JsonWriter& json, const PortFacts* port) {
  if (port == nullptr || port->sample == nullptr || port->sample->totals.known().empty()) {
    json.value(std::nullopt);
    return;
  }
  json.object([&] {
    for (const auto& [counter, count] : port->rising_errors) {
      json.field(spec_of(counter).label, std::to_string(count));
    }
  });
}

void write_error_totals(JsonWriter& json, const PortFacts* port) {
  if (port == nullptr || port->sample == nullptr || port->sample->totals.known().empty()) {
    json.value(std::nullopt);
    return;
  }
  json.object([&json, &totals = port->sample->totals] {
    for (const CounterSpec& spec : kCounters) {
      if (const uint64_t count = totals.get(spec.id).value_or(0);
          spec.group == CounterGroup::kError && count > 0) {
        json.field(spec.label, std::to_string(count));
      }
    }
  });
}

void write_port_fields(JsonWriter& json, const View& view, const std::shared_ptr<const PortList>& list,
                       size_t port) {
  PortsAnswer{view, false, false, stalled_threshold(view), list}.write(json, port);
}

Answer answer_ports(const View& view, const http::NamedValues& query) {
  const Parameters parameters(query, {"host", "name", "guid", "port", "kind", "tier", "job", "with_peers",
                                      "with_totals", "with_cables", "sort", "limit", "scope"});
  const PortFilter filter(parameters);
  const auto order = static_cast<PortOrder>(parameters.choice("sort", kPortOrders).value_or(0));
  const size_t limit = parameters.number("limit").value_or(SIZE_MAX);
  const bool with_peers = parameters.is_true("with_peers");
  const double stalled_from = stalled_threshold(view);
  PortsAnswer answer{
      view, asks_for_local_scope(parameters, view), parameters.is_true("with_totals"), stalled_from, {}};
  answer.with_cables = parameters.is_true("with_cables");
  if (answer.local && filter.needs_hosts()) {
    throw Error("host and job cannot be used on this host's own ports");
  }
  if (answer.local && answer.with_cables) {
    throw Error("with_cables cannot be used on this host's own ports");
  }
  if (filter.needs_jobs() && !view.jobs) {
    throw Unavailable(view.why_missing("jobs"));
  }
  answer.job_running = filter.job_is_running(view.jobs.get());
  answer.list = answer.local ? list_local_ports(view) : list_fabric_ports(view);

  const std::vector<bool> selected = select_ports(*answer.list, filter, with_peers, view.jobs.get());
  const auto by_errors = order == PortOrder::kErrors ? score_by_errors(view, answer.local)
                                                     : std::vector<std::pair<int, double>>();
  std::vector<RankedPort>& ports = answer.ports;
  for (size_t index = 0; index < selected.size(); ++index) {
    if (const std::optional<PortFacts> port = selected[index] ? answer.list->facts(index) : std::nullopt) {
      ports.push_back({by_errors.empty() ? score_of(*port, order, stalled_from) : by_errors[index],
                       order == PortOrder::kGuid ? "" : port->name, index});
    }
  }
  answer.matching = ports.size();
  std::sort(ports.begin(), ports.end());
  ports.resize(std::min(limit, ports.size()));
  return answer;
}

}  // namespace ibscope::api
