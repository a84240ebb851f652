#include <gtest/gtest.h>

#include "../details/detail_devices.h"
#include "collectors/compat/treydock.h"
#include "collectors/details/collector.h"
#include "collectors/perf/collector.h"
#include "collectors/topology/collector.h"
#include "metrics/text_writer.h"
#include "tests/support/files.h"
#include "tests/support/scrape.h"
#include "tests/support/scrape_lines.h"

namespace ibscope::test {
namespace {

class TreydockNames : public DetailDevices {
 protected:
  static constexpr std::array<const char*, 3> kCollectors{"topology", "perf", "details"};

  TreydockNames() {
    compat = {collectors::treydock_mode()};
    start(collectors::topology_collector());
    start(collectors::perf_collector());
    start(collectors::details_collector());
  }

  // Scrape fails the test if a series is there twice.
  Scrape run_all() {
    clock.advance(std::chrono::minutes(1));
    std::string text;
    for (const char* name : kCollectors) {
      text += test::to_text(collect(name).snapshot);
    }
    return Scrape(text);
  }

  void give_port_guid(Guid node, Guid port_guid) {
    fabric.on_walk = [=](RawTopology& raw) {
      for (auto& port : raw.ports) {
        port.port_guid = port.node_guid == node ? port_guid : port.port_guid;
      }
    };
  }

  static LabelMap with_guid(Guid port_guid) { return {{"guid", format_guid(port_guid)}}; }
};

TEST_F(TreydockNames, EveryFamily) {
  fabric.unlink(kUplink);
  fabric.unlink(kHost);
  fabric.node(small::kSelf).capabilities = fake::kWideErrors;
  uint16_t events = 0;
  for (const PortId port : {PortId{small::kLeft, 1}, PortId{small::kSelf, 1}}) {
    for (const CounterSpec& spec : kCounters) {
      fabric.port(port).count(spec.id, ++events);
    }
    for (size_t offset = 4; offset < 16; offset += 2) {
      put(port, kReceiveErrors, offset, ++events);
    }
  }
  const Scrape theirs(lines_with(run_all(), {"infiniband_hca_", "infiniband_switch_port_",
                                             "infiniband_switch_info", "infiniband_switch_uplink_info"}));
  expect_golden("compat/treydock.prom", theirs.text());
}

TEST_F(TreydockNames, EachPortOfAnAdapterIsADeviceWithItsOwnGuidAndRate) {
  fabric.add_adapter(0x400, "storage HCA-1", 2);
  fabric.link({0x400, 1}, {small::kLeft, 3}, {Speed::kFdr, 4});
  fabric.link({0x400, 2}, {small::kRight, 3}, {Speed::kXdr, 4});
  fabric.port({0x400, 2}).count(Counter::kRcvData, 5);
  const Scrape seen = run_all();
  EXPECT_EQ(seen.count("hca_info", {{"hca", "storage HCA-1"}}), 2U);
  EXPECT_EQ(seen.value("hca_rate_bytes_per_second", with_guid(0x401)), 6.82e9);
  EXPECT_EQ(seen.value("hca_rate_bytes_per_second", with_guid(0x402)), 100e9);
  EXPECT_EQ(seen.value("hca_raw_rate_bytes_per_second", with_guid(0x402)), 106.25e9);
  EXPECT_EQ(seen.value("hca_port_receive_data_bytes_total", at({0x402, 2})), 20);
  EXPECT_EQ(seen.count("switch_uplink_info", at({small::kRight, 3}, {{"uplink_guid", format_guid(0x402)}})),
            1U);
}

TEST_F(TreydockNames, PortsOfOneNodeThatShareAGuidAreOneDevice) {
  fabric.add_adapter(0x400, "planes", 2);
  fabric.link({0x400, 1}, {small::kLeft, 3});
  fabric.link({0x400, 2}, {small::kRight, 3});
  give_port_guid(0x400, 0x401);
  const Scrape seen = run_all();
  EXPECT_EQ(seen.count("hca_info", with_guid(0x401)), 1U);
  EXPECT_EQ(seen.count("hca_rate_bytes_per_second", with_guid(0x401)), 1U);
  EXPECT_EQ(seen.count("hca_uplink_info", with_guid(0x401)), 2U);
}

TEST_F(TreydockNames, TwoNodesWithOnePortGuidAreLeftOutUntilOneHasGone) {
  give_port_guid(small::kHostC, small::kHostB + 1);
  const Scrape both = run_all();
  for (const char* family : {"hca_info", "hca_uplink_info", "hca_port_symbol_error_total"}) {
    EXPECT_EQ(both.count(family), 1U) << family;
    EXPECT_EQ(both.count(family, with_guid(small::kSelf + 1)), 1U) << family;
  }
  EXPECT_EQ(both.count("switch_uplink_info"), 5U);

  fabric.unlink({small::kHostC, 1});
  EXPECT_EQ(run_all().all("hca_info", with_guid(small::kHostB + 1)).at(0).labels.at("hca"), "host-b mlx5_0");
}

TEST_F(TreydockNames, APortWithoutAGuidIsLeftOutAndStillNamedByItsPeer) {
  give_port_guid(small::kHostB, 0);
  const Scrape seen = run_all();
  EXPECT_EQ(seen.count("hca_info"), 2U);
  const LabelMap uplink = seen.all("switch_uplink_info", at({small::kLeft, 2})).at(0).labels;
  EXPECT_EQ(uplink.at("uplink"), "host-b mlx5_0");
  EXPECT_FALSE(uplink.contains("uplink_guid"));
}

TEST_F(TreydockNames, ARebootingHostsLinkHasNoSeriesWhileItIsDown) {
  const PortId facing{small::kLeft, 2};
  const auto series_of_link = [&](const Scrape& seen) {
    return seen.count("hca_info", {{"hca", "host-b mlx5_0"}}) + seen.count("switch_uplink_info", at(facing)) +
           seen.count("switch_port_link_downed_total", at(facing)) +
           seen.count("switch_port_rate_bytes_per_second", at(facing));
  };
  EXPECT_EQ(series_of_link(run_all()), 4U);

  fabric.unlink(kHost);
  const Scrape down = run_all();
  EXPECT_EQ(series_of_link(down), 0U);
  EXPECT_EQ(down.value("port_up", at(facing)), 0);

  fabric.node(small::kHostB).description = "MT4123 ConnectX6 Mellanox Technologies";
  fabric.link(kHost, facing);
  EXPECT_EQ(series_of_link(run_all()), 4U);
}

TEST_F(TreydockNames, APeerThatHasNeverAnsweredLeavesThePortItsCounters) {
  fabric.node(small::kHostB).silent = true;
  const Scrape seen = run_all();
  EXPECT_EQ(seen.count("switch_uplink_info", at({small::kLeft, 2})), 0U);
  EXPECT_EQ(seen.value("switch_port_symbol_error_total", at({small::kLeft, 2})), 0);
}

TEST_F(TreydockNames, ANarrowCounterGoesOnOverAClear) {
  fabric.port(kHost).count(Counter::kSymbolError, 7);
  run_all();
  fabric.port(kHost).clear_counters();
  fabric.port(kHost).count(Counter::kSymbolError, 2);
  EXPECT_EQ(run_all().value("hca_port_symbol_error_total", with_guid(small::kHostB + 1)), 9);
}

TEST_F(TreydockNames, CountersThatAreDroppedOrNotPolledAreLeftOut) {
  restart();
  start(collectors::topology_collector());
  start(collectors::perf_collector(),
        {{"collector.perf.drop", "errors"}, {"collector.perf.switches-only", "true"}});
  EXPECT_EQ(scrape("topology").count("hca_info"), 3U);
  const Scrape seen = scrape("perf");
  EXPECT_EQ(seen.count("switch_port_transmit_data_bytes_total"), 5U);
  EXPECT_EQ(seen.count("switch_port_symbol_error_total"), 0U);
  EXPECT_EQ(seen.count("hca_port_transmit_data_bytes_total"), 0U);
}

TEST_F(TreydockNames, RowsAreAboutTheNodeGuidAndOutlastASweep) {
  const auto rows_of = [&](const char* collector, std::string_view name) {
    const collectors::Collected collected = collect(collector);
    for (const metrics::Family& family : collected.snapshot.families()) {
      if (family.name == name) {
        return family.columns.at(0).rows;
      }
    }
    throw std::out_of_range(std::string(name));
  };
  EXPECT_EQ(rows_of("topology", "infiniband_hca_uplink_info")->at(1).subject(), small::kHostB);
  const auto rows = rows_of("perf", "infiniband_hca_port_symbol_error_total");
  EXPECT_EQ(rows->at(1).subject(), small::kHostB);
  EXPECT_EQ(rows_of("details", "infiniband_port_receive_error_details_total")->at(1).subject(),
            small::kHostB);
  run_all();
  EXPECT_EQ(rows_of("perf", "infiniband_hca_port_link_downed_total"), rows);
  EXPECT_EQ(rows_of("details", "infiniband_hca_port_looping_errors_total"), rows);
}

}  // namespace
}  // namespace ibscope::test
