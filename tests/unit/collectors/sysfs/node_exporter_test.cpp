#include "collectors/compat/node_exporter.h"
#include "host.h"
#include "tests/support/scrape_lines.h"

namespace ibscope::test {
namespace {

class NodeExporterNames : public SysfsHost {
 protected:
  NodeExporterNames() { rig.compat = {collectors::node_exporter_mode()}; }

  // Each file gets the next number.
  void put_counters(const std::string& directory, std::initializer_list<const char*> files) {
    for (const char* file : files) {
      put(directory, {{file, std::to_string(++last_value_)}});
    }
  }

 private:
  unsigned last_value_ = 0;
};

TEST_F(NodeExporterNames, EveryFamily) {
  add_adapter("mlx5_0");
  // clang-format off
  put_counters("mlx5_0/ports/1/counters", {
      "VL15_dropped", "excessive_buffer_overrun_errors", "link_downed", "link_error_recovery",
      "local_link_integrity_errors", "multicast_rcv_packets", "multicast_xmit_packets",
      "port_rcv_constraint_errors", "port_rcv_data", "port_rcv_discards", "port_rcv_errors", "port_rcv_packets",
      "port_rcv_remote_physical_errors", "port_rcv_switch_relay_errors", "port_xmit_constraint_errors",
      "port_xmit_data", "port_xmit_discards", "port_xmit_packets", "port_xmit_wait", "symbol_error",
      "unicast_rcv_packets", "unicast_xmit_packets"});
  put_counters("mlx5_0/ports/1/counters_ext", {
      "port_multicast_rcv_packets", "port_multicast_xmit_packets", "port_rcv_data_64", "port_rcv_packets_64",
      "port_unicast_rcv_packets", "port_unicast_xmit_packets", "port_xmit_data_64", "port_xmit_packets_64"});
  put_counters("mlx5_0/ports/1/hw_counters", {
      "duplicate_request", "implied_nak_seq_err", "lifespan", "local_ack_timeout_err", "np_cnp_sent",
      "np_ecn_marked_roce_packets", "out_of_buffer", "out_of_sequence", "packet_seq_err", "req_cqe_error",
      "req_cqe_flush_error", "req_remote_access_errors", "req_remote_invalid_request", "resp_cqe_error",
      "resp_cqe_flush_error", "resp_local_length_error", "resp_remote_access_errors", "rnr_nak_retry_err",
      "roce_adp_retrans", "roce_adp_retrans_to", "roce_slow_restart", "roce_slow_restart_cnps",
      "roce_slow_restart_trans", "rp_cnp_handled", "rp_cnp_ignored", "rx_atomic_requests", "rx_dct_connect",
      "rx_icrc_encapsulated", "rx_read_requests", "rx_write_requests", "unknown_to_node_exporter"});
  // clang-format on
  expect_golden("compat/node_exporter.prom", lines_with(scrape(), {"node_infiniband_"}));
}

TEST_F(NodeExporterNames, AClearShowsAsItDoesInTheFileWhileOurCountGoesOn) {
  add_adapter("a");
  put("a/ports/1/counters", {{"symbol_error", "7"}});
  scrape();
  put("a/ports/1/counters", {{"symbol_error", "2"}});
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.value("node_infiniband_symbol_error_total"), 2);
  EXPECT_EQ(errors(metrics, "symbol_error"), 9);
}

TEST_F(NodeExporterNames, AnErrorCounterJustUnder2To64IsLeftOutAndFlagged) {
  add_adapter("a");
  put("a/ports/1", {{"counters/port_rcv_errors", "18446744073709551576"},
                    {"hw_counters/packet_seq_err", "18446744073709551576"}});
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.count("node_infiniband_port_errors_received_total"), 0U);
  EXPECT_EQ(metrics.count("node_infiniband_packet_sequence_errors_total"), 0U);
  EXPECT_EQ(metrics.value("local_reading_saturated", {{"counter", "port_rcv_errors"}}), 1);
}

TEST_F(NodeExporterNames, BytesDoNotWrapAt64Bits) {
  add_adapter("a");
  put("a/ports/1/counters", {{"port_rcv_data", "9223372036854775809"}});
  EXPECT_EQ(scrape().exact("node_infiniband_port_data_received_bytes_total"), "36893488147419103236");
}

TEST_F(NodeExporterNames, ARenamedRoceDeviceKeepsItsHardwareCounters) {
  add_adapter("rocep59s0");
  put("rocep59s0/ports/1", {{"link_layer", "Ethernet"}});
  put("rocep59s0/ports/1/hw_counters", {{"np_cnp_sent", "12"}});
  EXPECT_EQ(scrape().value("node_infiniband_np_cnp_packets_sent_total", {{"device", "rocep59s0"}}), 12);
}

TEST_F(NodeExporterNames, EverySeriesOfADeviceIsAboutItsNodeGuid) {
  add_adapter("a");
  put("a", {{"node_guid", "0000:0000:0000:0abc"}});
  put("a/hw_counters", {{"rx_drops", "1"}});
  start();
  std::map<std::string, uint64_t> others;
  const collectors::Collected collected = rig.collect("sysfs");
  for (const metrics::Family& family : collected.snapshot.families()) {
    for (const metrics::Sample& sample : family.samples) {
      if (sample.labels.subject() != 0xabc) {
        others[family.name] = sample.labels.subject();
      }
    }
  }
  EXPECT_EQ(Scrape(collected.snapshot).count("node_infiniband_info"), 1U);
  EXPECT_EQ(others, (std::map<std::string, uint64_t>{{"infiniband_local_devices", 0}}));
}

}  // namespace
}  // namespace ibscope::test
