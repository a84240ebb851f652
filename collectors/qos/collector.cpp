#include "collectors/qos/collector.h"

#include <set>

#include "collectors/common/scan_outcome.h"
#include "collectors/context.h"
#include "fabric/analysis/vl_arbiter.h"
#include "fabric/qos/qos_reader.h"

namespace ibscope {
namespace qos_metrics {
namespace {

using metrics::Labels;
using metrics::Metric;
using metrics::Snapshot;
constexpr metrics::Type kGauge = metrics::Type::kGauge;

constexpr Metric kPortProfile{"infiniband_port_qos_info", kGauge,
                              "The port's QoS profile: ports with equal settings share one."};
constexpr Metric kPortDiffers{"infiniband_port_qos_differs", kGauge,
                              "1 if most ports of the same kind have another QoS profile."};
constexpr Metric kUnreadPorts{"infiniband_qos_unread_ports", kGauge,
                              "Linked ports whose QoS settings could not be read."};
constexpr Metric kProfilePorts{"infiniband_qos_profile_ports", kGauge, "Ports that have the profile."};
constexpr Metric kSlToVl{"infiniband_qos_sl_to_vl", kGauge,
                         "The virtual lane that the service level maps to (SLtoVLMappingTable)."};
constexpr Metric kOtherSlToVl{
    "infiniband_qos_sl_to_vl_alternative", kGauge,
    "1 for each other virtual lane that the service level maps to from some input port."};
constexpr Metric kWeight{"infiniband_qos_vl_weight", kGauge,
                         "The virtual lane's summed weights, in units of 64 bytes (VLArbitrationTable)."};
constexpr Metric kHighLimit{"infiniband_qos_vl_high_limit", kGauge,
                            "VLHighLimit, in units of 4096 bytes; 0 is one packet and 255 is no limit."};
constexpr Metric kOperationalVls{"infiniband_qos_operational_vls", kGauge,
                                 "Data virtual lanes in use (OperationalVLs)."};
constexpr Metric kMtu{"infiniband_qos_mtu_bytes", kGauge, "The link's MTU (NeighborMTU)."};
constexpr Metric kHeadOfQueue{"infiniband_qos_head_of_queue_lifetime_seconds", kGauge,
                              "How long a packet may wait at the head of a queue (HOQLife)."};
constexpr Metric kShare{"infiniband_qos_vl_share_ratio", kGauge,
                        "Modelled share of the link when every virtual lane has full packets waiting."};
constexpr Metric kFinding{"infiniband_qos_finding", kGauge,
                          "1 for each way in which the profile may not do what was meant."};

// Each scrape visits every row of a column, so rare profiles are listed port by port instead.
constexpr size_t kMaxProfileColumns = 16;

void add_mapping(const QosProfile& profile, const Labels& labels, Snapshot& snapshot) {
  for (size_t sl = 0; sl < kServiceLevels; ++sl) {
    const Labels of_sl = labels.with({{"sl", std::to_string(sl)}});
    snapshot.add(kSlToVl, of_sl, profile.sl_to_vl[sl]);
    std::set<uint8_t> listed{profile.sl_to_vl[sl]};
    for (const SlToVl& row : profile.other_sl_to_vl) {
      if (listed.insert(row[sl]).second) {
        snapshot.add(kOtherSlToVl, of_sl.with({{"vl", std::to_string(row[sl])}}), 1);
      }
    }
  }
}

void add_weights(const ArbitrationTable& table, size_t operational_vls, const Labels& labels,
                 Snapshot& snapshot) {
  std::array<unsigned, kVirtualLanes> sums{};
  for (const ArbitrationEntry& entry : table) {
    sums[entry.vl] += entry.weight;
  }
  for (size_t vl = 0; vl < kVirtualLanes; ++vl) {
    if (vl < operational_vls || sums[vl] != 0) {
      snapshot.add(kWeight, labels.with({{"vl", std::to_string(vl)}}), sums[vl]);
    }
  }
}

void add_profile(const QosProfile& profile, const Labels& labels, Snapshot& snapshot) {
  add_mapping(profile, labels, snapshot);
  if (profile.has_arbiter) {
    add_weights(profile.high, profile.operational_vls, labels.with({{"priority", "high"}}), snapshot);
    add_weights(profile.low, profile.operational_vls, labels.with({{"priority", "low"}}), snapshot);
    snapshot.add(kHighLimit, labels, profile.high_limit);
  }
  snapshot.add(kOperationalVls, labels, profile.operational_vls);
  snapshot.add(kMtu, labels, profile.mtu);
  if (profile.head_of_queue_code) {
    snapshot.add(kHeadOfQueue, labels, head_of_queue_seconds(*profile.head_of_queue_code));
  }
  const VlShares shares = vl_shares(profile);
  for (size_t vl = 0; vl < kVirtualLanes; ++vl) {
    if (const std::optional<double> share = shares[vl]) {
      snapshot.add(kShare, labels.with({{"vl", std::to_string(vl)}}), *share);
    }
  }
  for (const QosFinding& finding : qos_findings(profile)) {
    const std::string vl = finding.vl ? std::to_string(*finding.vl) : "";
    snapshot.add(kFinding, labels.with({{"finding", finding.name()}, {"vl", vl}}), 1);
  }
}

Snapshot snapshot_of(const LabelledTopology& fabric, const std::shared_ptr<const FabricQos>& qos) {
  const Topology& topology = *fabric.topology;
  const metrics::LabelRows& rows = *fabric.port_labels;
  std::vector<std::vector<size_t>> ports_by_profile(qos->profiles.size());
  size_t unread = 0;
  for (size_t port = 0; port < rows.size(); ++port) {
    if (const std::optional<uint32_t> profile = qos->profile_of_port[port]) {
      ports_by_profile[*profile].push_back(port);
    } else if (has_qos_settings(topology, port)) {
      ++unread;
    }
  }

  Snapshot snapshot;
  std::vector<std::string> ids;
  for (uint32_t profile = 0; profile < qos->profiles.size(); ++profile) {
    const std::string& id = ids.emplace_back(qos->profiles[profile].id());
    const Labels labels{{"profile", id}};
    const std::vector<size_t>& ports = ports_by_profile[profile];
    if (ports.size() * kMaxProfileColumns >= rows.size()) {
      snapshot.add(kPortProfile, {fabric.port_labels, labels, [qos, profile](size_t row) {
                                    return qos->profile_of_port[row] == profile
                                               ? std::optional<metrics::Value>(1)
                                               : std::nullopt;
                                  }});
    } else {
      for (const size_t port : ports) {
        snapshot.add(kPortProfile, rows[port].with({{"profile", id}}), 1);
      }
    }
    snapshot.add(kProfilePorts, labels, ports.size());
    add_profile(qos->profiles[profile], labels, snapshot);
  }
  for (const QosOutlier& outlier : qos_outliers(topology, *qos)) {
    snapshot.add(kPortDiffers, rows[outlier.port].with({{"usual_profile", ids[outlier.usual_profile]}}), 1);
  }
  snapshot.add(kUnreadPorts, {}, unread);
  return snapshot;
}

}  // namespace
}  // namespace qos_metrics

namespace {

using namespace std::chrono_literals;

class QosCollector : public Collector {
 public:
  QosCollector(Context& context, bool all_input_ports)
      : context_(context), all_input_ports_(all_input_ports), scan_(context.clock, 15min) {}

  Collected collect(const Deadline& deadline) override {
    const std::shared_ptr<const LabelledTopology> fabric = context_.topology.get();
    const std::shared_ptr<const LabelledSweep> latest = context_.sweep.get();
    Engine& smp = context_.fabric.engines(context_.fabric.entry()).smp;

    QosReader reader(*fabric->topology, smp, all_input_ports_, deadline);
    const BackgroundScan::Result result =
        scan_.run({*fabric->topology, latest ? latest->sweep.get() : nullptr, &smp, deadline}, reader);

    const auto qos = std::make_shared<const FabricQos>(reader.take_result());
    context_.qos.set(std::make_shared<const LabelledQos>(LabelledQos{fabric, qos}));
    Collected collected{qos_metrics::snapshot_of(*fabric, qos), conclude(result, "qos", context_)};
    if (result.finished && qos->profiles.empty()) {
      collected.failure = "no port's QoS settings could be read";
    }
    return collected;
  }

 private:
  Context& context_;
  const bool all_input_ports_;
  BackgroundScan scan_;
};

}  // namespace

CollectorSpec qos_collector() {
  const auto all_input_ports = std::make_shared<bool>(false);
  return {.name = "qos",
          .summary = "SL2VL and VL arbitration tables, and each VL's modelled share of the link",
          .reach = Reach::kFabricBySmp,
          .input = "topology",
          .schedule = {.interval = 10min, .timeout = 8min},
          .flags = {switch_flag(
              "collector.qos.all-input-ports", *all_input_ports,
              "Read a switch's SL2VL table for every pair of linked ports, not one row for each output")},
          .create = [all_input_ports](Context& context) {
            return std::make_unique<QosCollector>(context, *all_input_ports);
          }};
}

}  // namespace ibscope
