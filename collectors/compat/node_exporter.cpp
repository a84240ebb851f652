#include "collectors/compat/node_exporter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "collectors/sysfs/metrics.h"

namespace ibscope::collectors {
namespace {

namespace node_metric {

using metrics::Metric;
using enum metrics::Type;

constexpr Metric kInfo{"node_infiniband_info", kGauge, "The device's board, firmware and model."};
constexpr Metric kState{"node_infiniband_state_id", kGauge, "The number in the port's state file."};
constexpr Metric kPhysicalState{"node_infiniband_physical_state_id", kGauge,
                                "The number in the port's phys_state file."};
constexpr Metric kRate{"node_infiniband_rate_bytes_per_second", kGauge,
                       "The figure in the port's rate file, even while the link is down."};
constexpr Metric kLifespan{"node_infiniband_lifespan_seconds", kGauge,
                           "How long the kernel keeps a reading of hw_counters."};

}  // namespace node_metric

constexpr uint8_t kBytesPerWord = 4;

struct CounterFile {
  std::string_view file;
  std::string_view metric;  // Between "node_infiniband_" and "_total".
  uint8_t scale = 1;
};

constexpr std::array<CounterFile, 22> kStandardFiles{{
    {"excessive_buffer_overrun_errors", "excessive_buffer_overrun_errors"},
    {"link_downed", "link_downed"},
    {"link_error_recovery", "link_error_recovery"},
    {"local_link_integrity_errors", "local_link_integrity_errors"},
    {"multicast_rcv_packets", "multicast_packets_received"},
    {"multicast_xmit_packets", "multicast_packets_transmitted"},
    {"port_rcv_constraint_errors", "port_constraint_errors_received"},
    {"port_rcv_data", "port_data_received_bytes", kBytesPerWord},
    {"port_rcv_discards", "port_discards_received"},
    {"port_rcv_errors", "port_errors_received"},
    {"port_rcv_packets", "port_packets_received"},
    {"port_rcv_remote_physical_errors", "port_receive_remote_physical_errors"},
    {"port_rcv_switch_relay_errors", "port_receive_switch_relay_errors"},
    {"port_xmit_constraint_errors", "port_constraint_errors_transmitted"},
    {"port_xmit_data", "port_data_transmitted_bytes", kBytesPerWord},
    {"port_xmit_discards", "port_discards_transmitted"},
    {"port_xmit_packets", "port_packets_transmitted"},
    {"port_xmit_wait", "port_transmit_wait"},
    {"symbol_error", "symbol_error"},
    {"unicast_rcv_packets", "unicast_packets_received"},
    {"unicast_xmit_packets", "unicast_packets_transmitted"},
    {"VL15_dropped", "vl15_dropped"},
}};

constexpr std::array<CounterFile, 8> kLegacyFiles{{
    {"port_multicast_rcv_packets", "legacy_multicast_packets_received"},
    {"port_multicast_xmit_packets", "legacy_multicast_packets_transmitted"},
    {"port_rcv_data_64", "legacy_data_received_bytes", kBytesPerWord},
    {"port_rcv_packets_64", "legacy_packets_received"},
    {"port_unicast_rcv_packets", "legacy_unicast_packets_received"},
    {"port_unicast_xmit_packets", "legacy_unicast_packets_transmitted"},
    {"port_xmit_data_64", "legacy_data_transmitted_bytes", kBytesPerWord},
    {"port_xmit_packets_64", "legacy_packets_transmitted"},
}};

constexpr std::array<CounterFile, 29> kHardwareFiles{{
    {"duplicate_request", "duplicate_requests_packets"},
    {"implied_nak_seq_err", "implied_nak_seq_errors"},
    {"local_ack_timeout_err", "local_ack_timeout_errors"},
    {"np_cnp_sent", "np_cnp_packets_sent"},
    {"np_ecn_marked_roce_packets", "np_ecn_marked_roce_packets_received"},
    {"out_of_buffer", "out_of_buffer_drops"},
    {"out_of_sequence", "out_of_sequence_packets_received"},
    {"packet_seq_err", "packet_sequence_errors"},
    {"req_cqe_error", "req_cqes_errors"},
    {"req_cqe_flush_error", "req_cqes_flush_errors"},
    {"req_remote_access_errors", "req_remote_access_errors"},
    {"req_remote_invalid_request", "req_remote_invalid_request_errors"},
    {"resp_cqe_error", "resp_cqes_errors"},
    {"resp_cqe_flush_error", "resp_cqes_flush_errors"},
    {"resp_local_length_error", "resp_local_length_errors"},
    {"resp_remote_access_errors", "resp_remote_access_errors"},
    {"rnr_nak_retry_err", "rnr_nak_retry_packets_received"},
    {"roce_adp_retrans", "roce_adp_retransmits"},
    {"roce_adp_retrans_to", "roce_adp_retransmits_timeout"},
    {"roce_slow_restart", "roce_slow_restart_used"},
    {"roce_slow_restart_cnps", "roce_slow_restart_cnps"},
    {"roce_slow_restart_trans", "roce_slow_restart"},
    {"rp_cnp_handled", "rp_cnp_packets_handled"},
    {"rp_cnp_ignored", "rp_cnp_ignored_packets_received"},
    {"rx_atomic_requests", "rx_atomic_requests"},
    {"rx_dct_connect", "rx_dct_connect_requests"},
    {"rx_icrc_encapsulated", "rx_icrc_encapsulated_errors"},
    {"rx_read_requests", "rx_read_requests"},
    {"rx_write_requests", "rx_write_requests"},
}};

// The files that the table of counters lacks count errors, drops or requests, and are judged as errors are.
bool holds_no_count(std::string_view file, uint64_t reading) {
  const auto* const spec = std::find_if(kCounters.begin(), kCounters.end(), [&](const CounterSpec& known) {
    return known.sysfs_file == file || known.sysfs_wide_file == file;
  });
  return is_no_count(spec == kCounters.end() ? spec_of(Counter::kRcvErrors) : *spec, reading);
}

void add_counter_files(std::string_view directory, std::span<const CounterFile> files,
                       const sysfs::Numbers& numbers, const metrics::Labels& labels,
                       metrics::Snapshot& snapshot) {
  for (const CounterFile& counter : files) {
    if (const std::optional<uint64_t> count = sysfs::find_number(numbers, counter.file);
        count && !holds_no_count(counter.file, *count)) {
      const std::string name = fmt::format("node_infiniband_{}_total", counter.metric);
      const std::string help = fmt::format("The port's {}/{}{}.", directory, counter.file,
                                           counter.scale == kBytesPerWord ? ", times 4" : "");
      snapshot.add({name, metrics::Type::kCounter, help}, labels, metrics::Integer{*count} * counter.scale);
    }
  }
}

sysfs::Numbers files_in_counters(const sysfs::DevicePort& port) {
  sysfs::Numbers files = port.other_counters;
  for (const CounterSpec& spec : kCounters) {
    if (const std::optional<uint64_t> count = port.counters.get(spec.id)) {
      files.emplace_back(spec.sysfs_file, *count);
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

void add_node_exporter_port(const sysfs::DevicePort& port, const metrics::Labels& labels,
                            metrics::Snapshot& snapshot) {
  if (port.state) {
    snapshot.add(node_metric::kState, labels, *port.state);
  }
  if (port.physical_state) {
    snapshot.add(node_metric::kPhysicalState, labels, *port.physical_state);
  }
  if (port.rate) {
    snapshot.add(node_metric::kRate, labels, port.rate->gigabits * 1e9 / 8);
  }
  if (port.lifespan_milliseconds) {
    snapshot.add(node_metric::kLifespan, labels, static_cast<double>(*port.lifespan_milliseconds) / 1000);
  }
  add_counter_files("counters", kStandardFiles, files_in_counters(port), labels, snapshot);
  add_counter_files("counters_ext", kLegacyFiles, port.counters_ext, labels, snapshot);
  add_counter_files("hw_counters", kHardwareFiles, port.hw_counters, labels, snapshot);
}

void add_node_exporter_device(const sysfs::Device& device, metrics::Snapshot& snapshot) {
  const metrics::Labels labels = local_device_labels(device.name, device.guid);
  snapshot.add(
      node_metric::kInfo,
      labels.with(
          {{"board_id", device.board}, {"firmware_version", device.firmware}, {"hca_type", device.model}}),
      1);
  for (const sysfs::DevicePort& port : device.ports) {
    add_node_exporter_port(port, labels.with({{"port", std::to_string(port.number)}}), snapshot);
  }
}

}  // namespace

CompatMode node_exporter_mode() {
  const auto add_series = [](const ResultSet& results, metrics::Snapshot& snapshot) {
    if (const auto host = results.find<sysfs::HostReading>()) {
      for (const sysfs::Device& device : host->devices) {
        add_node_exporter_device(device, snapshot);
      }
    }
  };
  return {"node_exporter", "sysfs", add_series};
}

}  // namespace ibscope::collectors
