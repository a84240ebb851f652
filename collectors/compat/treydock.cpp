#include "collectors/compat/treydock.h"

#include <fmt/core.h>

#include <array>

#include "collectors/common/counter_columns.h"
#include "collectors/compat/treydock_rows.h"

namespace ibscope::compat {
namespace {

// These names stand between "infiniband_switch_port_" or "infiniband_hca_port_", and "_total".
constexpr std::array<std::pair<Counter, std::string_view>, 22> kTreydockCounters{{
    {Counter::kXmitData, "transmit_data_bytes"},
    {Counter::kRcvData, "receive_data_bytes"},
    {Counter::kXmitPackets, "transmit_packets"},
    {Counter::kRcvPackets, "receive_packets"},
    {Counter::kUnicastXmitPackets, "unicast_transmit_packets"},
    {Counter::kUnicastRcvPackets, "unicast_receive_packets"},
    {Counter::kMulticastXmitPackets, "multicast_transmit_packets"},
    {Counter::kMulticastRcvPackets, "multicast_receive_packets"},
    {Counter::kXmitWait, "transmit_wait"},
    {Counter::kSymbolError, "symbol_error"},
    {Counter::kLinkErrorRecovery, "link_error_recovery"},
    {Counter::kLinkDowned, "link_downed"},
    {Counter::kRcvErrors, "receive_errors"},
    {Counter::kRcvRemotePhysicalErrors, "receive_remote_physical_errors"},
    {Counter::kRcvSwitchRelayErrors, "receive_switch_relay_errors"},
    {Counter::kXmitDiscards, "transmit_discards"},
    {Counter::kXmitConstraintErrors, "transmit_constraint_errors"},
    {Counter::kRcvConstraintErrors, "receive_constraint_errors"},
    {Counter::kLocalLinkIntegrityErrors, "local_link_integrity_errors"},
    {Counter::kExcessiveBufferOverrunErrors, "excessive_buffer_overrun_errors"},
    {Counter::kVl15Dropped, "vl15_dropped"},
    {Counter::kQp1Dropped, "qp1_dropped"},
}};

// In the attribute's order. "dli" is how that exporter spells it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kTreydockDetails{{
    {"PortLocalPhysicalErrors", "local_physical_errors"},
    {"PortMalformedPktErrors", "malformed_packet_errors"},
    {"PortBufferOverrunErrors", "buffer_overrun_errors"},
    {"PortDLIDMappingErrors", "dli_mapping_errors"},
    {"PortVLMappingErrors", "vl_mapping_errors"},
    {"PortLoopingErrors", "looping_errors"},
}};

struct LaneGigabits {
  double effective;
  double raw;
};

// By Speed. Alerts compare rates with constants, so these are that exporter's figures: FDR rounded, and HDR
// and NDR nominal. The exception is XDR, for which it has 250, a quarter more than a lane carries.
constexpr std::array<LaneGigabits, 9> kTreydockLanes{{
    {2, 2.5},
    {4, 5},
    {8, 10},
    {10, 10.3125},
    {13.64, 14.0625},
    {25, 25.78125},
    {50, 50},
    {100, 100},
    {200, 212.5},
}};

Treydock::PortValue treydock_rate(const std::shared_ptr<const Topology>& topology,
                                  double LaneGigabits::*figure) {
  return [topology, figure](size_t port) -> std::optional<metrics::Value> {
    const std::optional<LinkRate>& rate = topology->ports()[port].rate;
    if (!rate) {
      return std::nullopt;
    }
    return kTreydockLanes.at(static_cast<size_t>(rate->speed)).*figure * (rate->lanes * 1e9 / 8);
  };
}

// `metric` has the name that follows "infiniband_switch_" or "infiniband_hca_".
void add_treydock_column(const std::shared_ptr<const TreydockRows>& owner, PortRows TreydockRows::*table,
                         const metrics::Metric& metric, const Treydock::PortValue& value,
                         metrics::Snapshot& snapshot) {
  const std::shared_ptr<const PortRows> rows(owner, &((*owner).*table));
  const std::string name = fmt::format("infiniband_{}_{}", owner->kind, metric.name);
  snapshot.add({name, metric.type, metric.help},
               {.rows = {rows, &rows->labels},
                .value_at = [rows, value](size_t row) { return value(rows->ports[row]); }});
}

}  // namespace

Treydock::Treydock(std::shared_ptr<const Topology> topology)
    : topology_(std::move(topology)),
      switches_(std::make_shared<const TreydockRows>(treydock_switches(*topology_))),
      adapters_(std::make_shared<const TreydockRows>(treydock_adapters(*topology_))) {}

void Treydock::add_links(metrics::Snapshot& snapshot) const {
  using enum metrics::Type;
  const PortValue one = [](size_t /*port*/) { return 1; };
  for (const auto& rows : {switches_, adapters_}) {
    add_treydock_column(rows, &TreydockRows::infos, {"info", kGauge, "The name and LID of a port GUID."}, one,
                        snapshot);
    add_treydock_column(rows, &TreydockRows::uplinks,
                        {"uplink_info", kGauge, "The other end of the port's link, up the tree or down."},
                        one, snapshot);
    // A switch has rates for each port, and an adapter has them for each GUID.
    const auto table = rows == switches_ ? &TreydockRows::ports : &TreydockRows::devices;
    const std::string prefix = rows == switches_ ? "port_" : "";
    add_treydock_column(rows, table,
                        {prefix + "rate_bytes_per_second", kGauge, "The link's data rate after line coding."},
                        treydock_rate(topology_, &LaneGigabits::effective), snapshot);
    add_treydock_column(rows, table,
                        {prefix + "raw_rate_bytes_per_second", kGauge,
                         "The link's signalling rate; nominal for HDR and NDR."},
                        treydock_rate(topology_, &LaneGigabits::raw), snapshot);
  }
}

void Treydock::add_counters(const CounterColumns& columns, metrics::Snapshot& snapshot) const {
  for (const auto& [counter, name] : kTreydockCounters) {
    if (const PortValue& total = columns.of(counter)) {
      const CounterSpec& spec = spec_of(counter);
      const std::string scale = spec.scale == 1 ? "" : fmt::format(", times {}", spec.scale);
      add_port_counter(name, fmt::format("The port's {}{}.", spec.ib_name, scale), total, snapshot);
    }
  }
}

void Treydock::add_receive_error_detail(size_t position, const PortValue& value,
                                        metrics::Snapshot& snapshot) const {
  const auto& [field, name] = kTreydockDetails.at(position);
  add_port_counter(name, fmt::format("The port's {}.", field), value, snapshot);
}

void Treydock::add_port_counter(std::string_view name, std::string_view help, const PortValue& value,
                                metrics::Snapshot& snapshot) const {
  const std::string suffix = fmt::format("port_{}_total", name);
  for (const auto& rows : {switches_, adapters_}) {
    add_treydock_column(rows, &TreydockRows::ports, {suffix, metrics::Type::kCounter, help}, value, snapshot);
  }
}

}  // namespace ibscope::compat
