#include "fabric/counters/error_totals.h"

namespace ibscope {
namespace {

struct OutlierRule {
  Counter counter;
  uint64_t least;                // Smaller totals never stand out.
  uint64_t least_without_peers;  // A working NDR fabric had ports with 102 link-downs.
};

// Relay, remote and management errors are left out, since they say nothing of the port that counts them.
constexpr std::array<OutlierRule, 9> kOutlierRules{{{Counter::kLinkDowned, 20, 150},
                                                    {Counter::kLinkErrorRecovery, 20, 150},
                                                    {Counter::kSymbolError, 1000, 1000},
                                                    {Counter::kRcvErrors, 100, 100},
                                                    {Counter::kLocalLinkIntegrityErrors, 10, 10},
                                                    {Counter::kExcessiveBufferOverrunErrors, 10, 10},
                                                    {Counter::kXmitDiscards, 10000, 10000},
                                                    {Counter::kXmitConstraintErrors, 100, 100},
                                                    {Counter::kRcvConstraintErrors, 100, 100}}};
constexpr uint64_t kTimesItsPeers = 10;
constexpr size_t kFewestPeers = 4;

struct ComparedPort {
  const PortSample* sample = nullptr;
  size_t group = 0;       // Of peers.
  std::string_view host;  // At the far end of a switch's port.
};

constexpr size_t kPeerGroups = 3;

// Returns the total that all but the highest tenth stay within. Both ends of one link may always exceed it.
std::optional<uint64_t> usual_total(std::vector<uint64_t> totals) {
  if (totals.size() < kFewestPeers) {
    return std::nullopt;
  }
  const auto usual = totals.begin() + static_cast<ptrdiff_t>(std::max<size_t>(2, totals.size() / 10));
  std::nth_element(totals.begin(), usual, totals.end(), std::greater());
  return *usual;
}

// A switch counts a link-down for each reboot of the host, and so do the switches of its other links.
void excuse_reboots(const std::vector<ComparedPort>& ports, OutlyingTotals::ByPort& outliers) {
  std::map<std::string_view, std::vector<uint64_t>> drops_by_host;
  for (const auto& [index, totals] : outliers) {
    if (!ports[index].host.empty() && totals.get(Counter::kLinkDowned)) {
      drops_by_host.try_emplace(ports[index].host);
    }
  }
  for (const ComparedPort& port : ports) {
    if (const auto host = drops_by_host.find(port.host); host != drops_by_host.end()) {
      host->second.push_back(port.sample->totals.get(Counter::kLinkDowned).value_or(0));
    }
  }
  CounterSet link_downs;
  link_downs.add(Counter::kLinkDowned);
  for (auto& [index, totals] : outliers) {
    const std::optional<uint64_t> own = totals.get(Counter::kLinkDowned);
    if (own && !ports[index].host.empty()) {
      const std::vector<uint64_t>& all = drops_by_host.at(ports[index].host);
      const auto others_alike =
          std::count_if(all.begin(), all.end(), [&](uint64_t drops) { return drops >= *own / 2; }) - 1;
      if (2 * static_cast<size_t>(others_alike) >= all.size()) {
        totals.forget(link_downs);
      }
    }
  }
}

void find_outliers(const OutlierRule& rule, const std::vector<ComparedPort>& ports,
                   OutlyingTotals::ByPort& outliers) {
  std::array<std::vector<uint64_t>, kPeerGroups> totals;
  for (const ComparedPort& port : ports) {
    if (const std::optional<uint64_t> total = port.sample->totals.get(rule.counter)) {
      totals.at(port.group).push_back(*total);
    }
  }
  std::array<std::optional<uint64_t>, kPeerGroups> usual;
  std::transform(totals.begin(), totals.end(), usual.begin(), usual_total);
  for (size_t index = 0; index < ports.size(); ++index) {
    const ComparedPort& port = ports[index];
    const uint64_t total = port.sample->totals.get(rule.counter).value_or(0);
    const std::optional<uint64_t> of_peers = usual.at(port.group);
    const bool stands_out = of_peers ? total >= rule.least && total / kTimesItsPeers >= *of_peers
                                     : total >= rule.least_without_peers;
    if (stands_out) {
      outliers[index].set(rule.counter, total);
    }
  }
}

OutlyingTotals outliers_among(const std::vector<ComparedPort>& ports) {
  OutlyingTotals::ByPort outliers;
  for (const OutlierRule& rule : kOutlierRules) {
    find_outliers(rule, ports, outliers);
  }
  excuse_reboots(ports, outliers);
  return {ports.size(), std::move(outliers)};
}

OutlyingTotals outliers_of_fabric(const AnalysedSweep& swept) {
  const Topology& topology = *swept.sweep->topology;
  std::vector<ComparedPort> ports;
  ports.reserve(topology.ports().size());
  // Adapters' counters start anew with each boot, and the ports that face them count every boot.
  for (size_t port = 0; port < topology.ports().size(); ++port) {
    const size_t far_node = topology.node_index_of(topology.peer_of(port).value_or(port));
    if (!topology.node_of(port).is_switch()) {
      ports.push_back({&swept.sweep->ports[port], 0, {}});
    } else {
      ports.push_back({&swept.sweep->ports[port], topology.nodes()[far_node].is_switch() ? 1U : 2U,
                       swept.fabric->analysis.hosts[far_node]});
    }
  }
  return outliers_among(ports);
}

}  // namespace

double weight_of(Counter counter, uint64_t count) {
  double each = 0;
  switch (counter) {
    case Counter::kLinkDowned:
      each = 1000;
      break;
    case Counter::kLinkErrorRecovery:
    case Counter::kLocalLinkIntegrityErrors:
    case Counter::kExcessiveBufferOverrunErrors:
      each = 100;
      break;
    case Counter::kSymbolError:
    case Counter::kRcvErrors:
      each = 1;
      break;
    case Counter::kXmitDiscards:
    case Counter::kXmitConstraintErrors:
    case Counter::kRcvConstraintErrors:
      each = 1e-3;
      break;
    default:
      each = spec_of(counter).group == CounterGroup::kError ? 1e-6 : 0;
  }
  return each * static_cast<double>(count);
}

double weight_of(const CounterValues& counts) {
  double weight = 0;
  for (const CounterSpec& spec : kCounters) {
    weight += weight_of(spec.id, counts.get(spec.id).value_or(0));
  }
  return weight;
}

OutlyingTotals outlying_totals(const AnalysedSweep& swept) {
  return swept.outliers.get([&] { return outliers_of_fabric(swept); });
}

OutlyingTotals outlying_totals(const sysfs::LocalSweep& local) {
  std::vector<ComparedPort> ports;
  ports.reserve(local.ports.size());
  for (const sysfs::LocalSweep::Port& port : local.ports) {
    ports.push_back({&port.sample, port.protocol == sysfs::Protocol::kEthernet ? 1U : 0U, {}});
  }
  return outliers_among(ports);
}

}  // namespace ibscope
