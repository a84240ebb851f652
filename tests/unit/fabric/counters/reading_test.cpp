// What a sweep reads from each kind of device, and what it makes of it.

#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

class ReadingTest : public FabricFixture {
 protected:
  // A different value for each counter, within the range of the narrowest.
  void stage_all(PortId id, uint64_t base) {
    for (const CounterSpec& spec : kCounters) {
      fabric.port(id).count(spec.id, base + staged(spec));
    }
  }

  static uint64_t staged(const CounterSpec& spec) {
    const auto index = static_cast<uint64_t>(spec.id);
    return spec.narrow.bits == 4 ? index - 15 : (uint64_t{1} << std::max(7, spec.narrow.bits - 1)) + index;
  }

  static std::optional<std::string> exported(const Scrape& scrape, PortId id, const CounterSpec& spec) {
    const std::string name = "port_" + std::string(spec.metric);
    return scrape.exact(
        name, spec.group == CounterGroup::kError ? counter_at(id, std::string(spec.label)) : at(id));
  }

  size_t gets_in_next_sweep() {
    const size_t before = mads.perf_gets;
    sweep();
    return mads.perf_gets - before;
  }
};

TEST_F(ReadingTest, WideCountersAreExactEvenWhereWordsTimesFourPasses64Bits) {
  constexpr uint64_t kBase = uint64_t{1} << 63;
  stage_all(kTrunk, kBase);
  const Scrape scrape = sweep();
  for (const CounterSpec& spec : kCounters) {
    if (spec.scale == 1) {
      EXPECT_EQ(exported(scrape, kTrunk, spec), std::to_string(kBase + staged(spec))) << spec.ib_name;
    }
  }
  EXPECT_EQ(scrape.exact("port_transmit_bytes_total", at(kTrunk)), "36893488156009037824");
  EXPECT_EQ(scrape.exact("port_receive_bytes_total", at(kTrunk)), "36893488156009037828");
  EXPECT_EQ(scrape.count("port_reading_saturated"), 0U) << "only the narrow twins are stuck";
}

TEST_F(ReadingTest, EachKindOfDeviceGivesWhatItHasAndNothingElse) {
  struct Case {
    PerfCapabilities capabilities;
    bool unicast, wait, qp1;
  };
  stage_all(kHostB, 0);
  for (const Case& device :
       {Case{fake::kNarrowErrors, true, true, false}, Case{fake::kWideTrafficOnly, false, true, false},
        Case{fake::kNarrowEverything, false, true, false}, Case{{0x8000, 0}, false, false, true},
        Case{{0x1400, 2}, false, true, false}}) {
    restart_exporter();
    fabric.node(kHostB.guid).capabilities = device.capabilities;
    const Scrape scrape = sweep();
    for (const CounterSpec& spec : kCounters) {
      const bool has = (spec.group != CounterGroup::kUnicastMulticast || device.unicast) &&
                       (spec.id != Counter::kXmitWait || device.wait) &&
                       (spec.id != Counter::kQp1Dropped || device.qp1);
      EXPECT_EQ(exported(scrape, kHostB, spec),
                has ? std::optional(std::to_string(staged(spec) * spec.scale)) : std::nullopt)
          << spec.ib_name << " under mask " << device.capabilities.mask;
    }
  }
}

TEST_F(ReadingTest, SendsTheFewestMadsAndOnlyGets) {
  fabric.node(kHostC.guid).capabilities = fake::kNarrowEverything;
  // Five switch ports at one each, two adapters at two, and one adapter at one.
  constexpr size_t kEachSweep = 5 + 2 * 2 + 1;
  EXPECT_EQ(gets_in_next_sweep(), kEachSweep + 5 + 2) << "ClassPortInfo of five devices, and two ticks";
  EXPECT_EQ(gets_in_next_sweep(), kEachSweep);
  fabric.unlink(kHostB);
  fabric.link(kHostB, {kLeft, 3});
  walk();
  EXPECT_EQ(gets_in_next_sweep(), kEachSweep + 1) << "a new topology asks nothing again";
  EXPECT_EQ(mads.sets + mads.smps, 0U);
}

TEST_F(ReadingTest, APortThatNeverHadAnErrorExportsItsZeros) {
  const std::vector<Series> errors = sweep().all("port_errors_total", at(kHostB));
  EXPECT_EQ(errors.size(), 12U);
  EXPECT_TRUE(
      std::all_of(errors.begin(), errors.end(), [](const Series& series) { return series.value == "0"; }));
}

TEST_F(ReadingTest, ReadsEachPortOfAnAdapterAtItsOwnLid) {
  fabric.add_adapter(0x400, "dual", 2);
  fabric.link({0x400, 1}, {kLeft, 3});
  fabric.link({0x400, 2}, {kRight, 3});
  fabric.port({0x400, 2}).count(Counter::kRcvPackets, 22);
  const Scrape scrape = sweep();
  EXPECT_EQ(scrape.value("port_receive_packets_total", at({0x400, 1})), 0);
  EXPECT_EQ(scrape.value("port_receive_packets_total", at({0x400, 2})), 22);
}

TEST_F(ReadingTest, ReadsAllLinkedPortsOfA65PortSwitchWhateverTheirRate) {
  fabric.add_switch(0x3000, "big", 65);
  fabric.link({0x3000, 1}, {kLeft, 3}, {Speed::kNdr, 2});
  fabric.link({0x3000, 40}, {kLeft, 4}, {Speed::kFdr10, 4});
  fabric.link({0x3000, 65}, {kLeft, 5}, {Speed::kXdr, 4});
  fabric.port({0x3000, 65}).count(Counter::kXmitData, 10);
  const Scrape scrape = sweep();
  EXPECT_EQ(scrape.count("port_transmit_bytes_total", node_labels(0x3000)), 3U);
  EXPECT_EQ(scrape.value("port_transmit_bytes_total", at({0x3000, 65})), 40);
  EXPECT_EQ(walk().value("port_capacity_bytes_per_second", at({0x3000, 65})), 100e9);
}

TEST_F(ReadingTest, SharedDescriptionsGiveDistinctSeriesAndUnusableLidsGetNoQuery) {
  fabric.add_switch(0x3000, "wide", 101);
  fabric.link({0x3000, 101}, {kLeft, 3});
  for (uint8_t number = 1; number <= 100; ++number) {
    fabric.link({fabric.add_adapter(0x5000 + 16U * number, "same").guid, 1}, {0x3000, number});
  }
  fabric.set_lid(kHostB, 0);
  fabric.set_lid(kHostC, 65535);
  fabric.on_request = [](fake::Exchange& exchange) { EXPECT_TRUE(is_unicast(exchange.address.lid)); };
  const Scrape scrape = sweep();
  EXPECT_EQ(scrape.count("port_transmit_bytes_total", {{"name", "same"}}), 100U);
  EXPECT_EQ(scrape.count("port_transmit_bytes_total", at(kHostB)), 0U);
  EXPECT_EQ(scrape.count("port_transmit_bytes_total", at(kToHostC)), 1U);
}

TEST_F(ReadingTest, HostileDescriptionsStayText) {
  fabric.node(kHostB.guid).description = "a\"} 1\nb\\ <i>\x1b[31m\xff";
  fabric.node(kHostC.guid).description = std::string(64, 'x');
  const Scrape scrape = sweep();
  EXPECT_EQ(scrape.count("port_receive_bytes_total", {{"name", "a\"} 1 b\\ <i> [31m\uFFFD"}}), 1U);
  EXPECT_EQ(scrape.count("port_receive_bytes_total", {{"name", std::string(64, 'x')}}), 1U);
}

TEST_F(ReadingTest, ARefusalIsRememberedAndTheNarrowCountersTakeOver) {
  fabric.node(kRight).tick.reset();
  fabric.port(kHostB).count(Counter::kXmitData, 5);
  fabric.on_reply = [](fake::Exchange& exchange) {
    if (exchange.node->guid == kHostB.guid && exchange.attribute() == perf_attribute::kPortCountersExtended) {
      exchange.set_status(mad_status::kUnsupportedAttribute);
    }
  };
  EXPECT_EQ(sweep().value("port_transmit_bytes_total", at(kHostB)), 20);
  sweep();
  EXPECT_EQ(mads.replies[ReplyKind::kUnsupported], 2U);
}

TEST_F(ReadingTest, ADeviceThatIgnoresTheExtendedAttributeStopsCostingTime) {
  fabric.node(kLeft).capabilities = fabric.node(kRight).capabilities = fake::kNarrowErrors;
  Guid deaf = kLeft;
  fabric.on_request = [&](fake::Exchange& exchange) {
    exchange.lost =
        exchange.node->guid == deaf && exchange.attribute() == perf_attribute::kPortCountersExtended;
  };
  const auto timeouts_in = [&](int sweeps) {
    const size_t before = mads.timeouts;
    for (int repeat = 0; repeat < sweeps; ++repeat) {
      sweep();
    }
    return mads.timeouts - before;
  };
  EXPECT_EQ(sweep().value("exporter_ports_read_ratio"), 5.0 / 8);
  EXPECT_EQ(timeouts_in(20), 2U * 3);
  EXPECT_EQ(sweep().count("port_transmit_bytes_total"), kLinkedPorts)
      << "it never answered, so narrow will do";

  deaf = kRight;
  timeouts_in(3);
  EXPECT_EQ(timeouts_in(24), 2U * 3) << "one port, every two minutes";
  EXPECT_EQ(sweep().count("port_transmit_bytes_total", node_labels(kRight)), 0U);
  deaf = 0;
  timeouts_in(13);
  EXPECT_EQ(sweep().count("port_transmit_bytes_total"), kLinkedPorts);
}

TEST_F(ReadingTest, AWideSeriesIsNeverContinuedFromTheNarrowCounter) {
  fabric.port(kHostB).count(Counter::kXmitData, uint64_t{1} << 40);
  sweep();
  fabric.node(kHostB.guid).capabilities = fake::kNarrowEverything;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const Scrape scrape = sweep();
    EXPECT_EQ(scrape.count("port_transmit_bytes_total", at(kHostB)), 0U);
    EXPECT_EQ(scrape.count("port_errors_total", at(kHostB)), 12U);
  }
}

TEST_F(ReadingTest, TheSweepClockAdvancesWithEachSweep) {
  EXPECT_EQ(sweep().value("exporter_sweep_clock_seconds_total"), 0);
  EXPECT_EQ(sweep().value("exporter_sweep_clock_seconds_total"), 10);
}

TEST_F(ReadingTest, GoldenScrape) {
  for (const PortId id : {kTrunk, kHostB}) {
    stage_all(id, 0);
  }
  fabric.port(kHostC).count(Counter::kXmitWait, uint64_t{1} << 33);
  fabric.node(kHostC.guid).description = "odd \"name\" \\ <b>\n\xff";
  expect_golden("perf.prom", sweep().text());
}

}  // namespace
}  // namespace ibscope::test
