#include "collectors/qos/metrics.h"

#include <set>

#include "fabric/analysis/vl_arbiter.h"
#include "fabric/qos/drift.h"

namespace ibscope::collectors {
namespace {

using metrics::Labels;
using metrics::Metric;
using metrics::Snapshot;
using metrics::Type;

constexpr Metric kPortProfile{"infiniband_port_qos_info", Type::kGauge,
                              "The port's QoS profile: ports with equal settings share one."};
constexpr Metric kPortDiffers{"infiniband_port_qos_differs", Type::kGauge,
                              "1 if most ports of the same kind have another QoS profile."};
constexpr Metric kUnreadPorts{"infiniband_qos_unread_ports", Type::kGauge,
                              "Linked ports whose QoS settings could not be read."};
constexpr Metric kProfilePorts{"infiniband_qos_profile_ports", Type::kGauge, "Ports that have the profile."};
constexpr Metric kSlToVl{"infiniband_qos_sl_to_vl", Type::kGauge,
                         "The virtual lane that the service level maps to (SLtoVLMappingTable)."};
constexpr Metric kOtherSlToVl{
    "infiniband_qos_sl_to_vl_alternative", Type::kGauge,
    "1 for each other virtual lane that the service level maps to from some input port."};
constexpr Metric kWeight{"infiniband_qos_vl_weight", Type::kGauge,
                         "The virtual lane's summed weights, in units of 64 bytes (VLArbitrationTable)."};
constexpr Metric kHighLimit{"infiniband_qos_vl_high_limit", Type::kGauge,
                            "VLHighLimit, in units of 4096 bytes; 0 is one packet and 255 is no limit."};
constexpr Metric kOperationalVls{"infiniband_qos_operational_vls", Type::kGauge,
                                 "Data virtual lanes in use (OperationalVLs)."};
constexpr Metric kMtu{"infiniband_qos_mtu_bytes", Type::kGauge, "The link's MTU (NeighborMTU)."};
constexpr Metric kHeadOfQueue{"infiniband_qos_head_of_queue_lifetime_seconds", Type::kGauge,
                              "How long a packet may wait at the head of a queue (HOQLife)."};
constexpr Metric kShare{"infiniband_qos_vl_share_ratio", Type::kGauge,
                        "Modelled share of the link when every virtual lane has full packets waiting."};
constexpr Metric kFinding{"infiniband_qos_finding", Type::kGauge,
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

void add_ports_of_profile(const std::shared_ptr<const FabricQos>& qos, uint32_t profile,
                          const std::vector<size_t>& ports, const TopologyLabels& topology_labels,
                          Snapshot& snapshot) {
  const metrics::LabelRows& rows = *topology_labels.ports;
  const std::string id = qos->profiles[profile].id();
  if (ports.size() * kMaxProfileColumns >= rows.size()) {
    snapshot.add(kPortProfile, {topology_labels.ports, {{"profile", id}}, [qos, profile](size_t row) {
                                  return qos->profile_of_port[row] == profile
                                             ? std::optional<metrics::Value>(1)
                                             : std::nullopt;
                                }});
  } else {
    for (const size_t port : ports) {
      snapshot.add(kPortProfile, rows[port].with({{"profile", id}}), 1);
    }
  }
}

}  // namespace

metrics::Snapshot qos_metrics(const QosReading& reading, const TopologyLabels& topology_labels,
                              MetricsProfile metrics_profile) {
  const Topology& topology = *reading.topology;
  const std::shared_ptr<const FabricQos>& qos = reading.qos;
  const metrics::LabelRows& rows = *topology_labels.ports;
  std::vector<std::vector<size_t>> ports_by_profile(qos->profiles.size());
  size_t unread = 0;
  for (size_t port = 0; port < rows.size(); ++port) {
    if (const std::optional<uint32_t> profile = qos->profile_of_port[port]) {
      ports_by_profile[*profile].push_back(port);
    } else if (has_qos_settings(topology, port)) {
      ++unread;
    }
  }

  const bool lean = metrics_profile == MetricsProfile::kLean;
  Snapshot snapshot;
  std::vector<std::string> ids;
  for (uint32_t profile = 0; profile < qos->profiles.size(); ++profile) {
    const std::string& id = ids.emplace_back(qos->profiles[profile].id());
    const Labels labels{{"profile", id}};
    const std::vector<size_t>& ports = ports_by_profile[profile];
    if (!lean) {
      add_ports_of_profile(qos, profile, ports, topology_labels, snapshot);
    }
    snapshot.add(kProfilePorts, labels, ports.size());
    add_profile(qos->profiles[profile], labels, snapshot);
  }
  for (const QosOutlier& outlier : qos_outliers(topology, *qos)) {
    snapshot.add(kPortDiffers, rows[outlier.port].with({{"usual_profile", ids[outlier.usual_profile]}}), 1);
    if (lean) {
      snapshot.add(kPortProfile,
                   rows[outlier.port].with({{"profile", ids[qos->profile_of_port[outlier.port].value()]}}),
                   1);
    }
  }
  snapshot.add(kUnreadPorts, {}, unread);
  return snapshot;
}

}  // namespace ibscope::collectors
