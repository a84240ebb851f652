#include "fabric/sysfs/mad_reader.h"
#include "host.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

// This host's adapter on the fake fabric, with a sysfs tree that shows its narrow counters.
class SysfsWide : public SysfsHost {
 protected:
  SysfsWide() {
    small::build(rig.fabric);
    rig.fabric.node(small::kSelf).capabilities = fake::kWideErrors;
    rig.state_path = root.path("state.json");
    add_adapter("fake0");
    put("fake0", {{"node_guid", "0000:0000:0000:0100"}, {"ports/1/lid", "0x1"}});
  }

  fake::Port& own_port() { return rig.fabric.port({small::kSelf, 1}); }

  void count(Counter counter, uint64_t events) {
    own_port().count(counter, events);
    put("fake0/ports/1/counters", {{std::string(spec_of(counter).sysfs_file),
                                    std::to_string(own_port().narrow.at(static_cast<size_t>(counter)))}});
  }

  void silence(bool silent) { rig.fabric.node(small::kSelf).silent = silent; }
  std::optional<double> symbol_errors() { return errors(scrape(), "symbol_error"); }
};

TEST_F(SysfsWide, WideCountersArePreferredAtOneMadForEachRead) {
  count(Counter::kSymbolError, 70'000);
  count(Counter::kXmitWait, 5'000'000'000);
  count(Counter::kXmitData, 9);
  put("fake0/ports/1/counters", {{"port_xmit_data", "7"}});
  rig.fabric.on_request = [](const fake::Exchange& exchange) { EXPECT_EQ(exchange.address.lid, 1); };

  const Scrape metrics = scrape();
  EXPECT_EQ(errors(metrics, "symbol_error"), 70'000);
  EXPECT_EQ(errors(metrics, "qp1_dropped"), 0);
  EXPECT_EQ(metrics.value("local_transmit_wait_ticks_total"), 5e9);
  EXPECT_EQ(metrics.value("local_transmit_bytes_total"), 28);
  EXPECT_EQ(metrics.count("local_reading_saturated"), 0U);

  own_port().clear_counters();
  count(Counter::kSymbolError, 2);
  const Scrape cleared = scrape();
  EXPECT_EQ(errors(cleared, "symbol_error"), 2);
  EXPECT_EQ(cleared.value("local_clears_total"), 2);
  EXPECT_EQ(rig.mads.perf_gets, 3U);
  EXPECT_EQ(rig.mads.smps + rig.mads.sets, 0U);
}

TEST_F(SysfsWide, AValueJustUnder2To64IsFlaggedAndItsNarrowTwinDoesNotStandIn) {
  count(Counter::kRcvErrors, UINT64_MAX - 39);
  const Scrape metrics = scrape();
  EXPECT_EQ(errors(metrics, "port_rcv_errors"), std::nullopt);
  EXPECT_EQ(metrics.value("local_reading_saturated", {{"counter", "port_rcv_errors"}}), 1);
  EXPECT_EQ(errors(metrics, "symbol_error"), 0);
  EXPECT_EQ(rig.context().state.saved_counters("sysfs"), SavedCounters());
}

TEST_F(SysfsWide, AVirtualFunctionWithoutThemIsAskedOnce) {
  rig.fabric.node(small::kSelf).capabilities = fake::kNarrowErrors;
  make_virtual("fake0");
  count(Counter::kSymbolError, 70'000);
  EXPECT_EQ(symbol_errors(), 65'535);
  EXPECT_EQ(scrape().count("local_reading_saturated"), 1U);
  EXPECT_EQ(rig.mads.perf_gets, 1U);
}

TEST_F(SysfsWide, ARefusalIsRemembered) {
  rig.fabric.on_reply = [](fake::Exchange& exchange) {
    if (exchange.attribute() == perf_attribute::kPortCountersExtended) {
      exchange.set_status(mad_status::kUnsupportedAttribute);
    }
  };
  count(Counter::kSymbolError, 70'000);
  EXPECT_EQ(symbol_errors(), 65'535);
  EXPECT_EQ(symbol_errors(), 65'535);
  EXPECT_EQ(rig.mads.perf_gets, 2U);
}

TEST_F(SysfsWide, NoMadGoesToAPortThatIsNotOursToAsk) {
  count(Counter::kSymbolError, 70'000);
  for (const Files& change : std::vector<Files>{{{"node_guid", "0000:0000:0000:0200"}},
                                                {{"node_guid", "0000:0000:0000:0000"}},
                                                {{"ports/1/lid", "0x2"}},
                                                {{"ports/1/lid", "0x0"}},
                                                {{"ports/1/state", "2: INIT"}},
                                                {{"ports/1/link_layer", "Ethernet"}}}) {
    put("fake0", {{"node_guid", "0000:0000:0000:0100"},
                  {"ports/1/lid", "0x1"},
                  {"ports/1/state", "4: ACTIVE"},
                  {"ports/1/link_layer", "InfiniBand"}});
    put("fake0", change);
    EXPECT_EQ(symbol_errors(), 65'535) << change.begin()->first;
    restart();
  }
  put("fake0", {{"ports/1/link_layer", "InfiniBand"}});
  start({{"collector.sysfs.device-exclude", "fake"}});
  scrape();
  EXPECT_EQ(rig.mads.perf_gets, 0U);
}

TEST_F(SysfsWide, ANewLidIsFollowed) {
  count(Counter::kSymbolError, 70'000);
  scrape();
  rig.fabric.set_lid({small::kSelf, 1}, 9);
  rig.fabric.set_lid({small::kHostB, 1}, 1);
  put("fake0/ports/1", {{"lid", "0x9"}});
  EXPECT_EQ(symbol_errors(), 70'000);
}

TEST_F(SysfsWide, WithoutPermissionTheFilesServeQuietlyAndACountMovesOnlyIfBothAgree) {
  rig.fabric.permitted = false;
  count(Counter::kSymbolError, 70'000);
  count(Counter::kLinkDowned, 3);
  EXPECT_EQ(symbol_errors(), 65'535);
  EXPECT_EQ(logged.count(), 0U);

  rig.fabric.permitted = true;
  scrape();
  count(Counter::kLinkDowned, 300);
  const Scrape metrics = scrape();
  EXPECT_EQ(errors(metrics, "link_downed"), 303);
  EXPECT_EQ(errors(metrics, "symbol_error"), 65'535);
  EXPECT_EQ(metrics.all("local_reading_saturated").at(0).labels.at("counter"), "symbol_error");
}

TEST_F(SysfsWide, AWideCountIsLeftOutWhileItsPortIsSilentUnlessTheFileAgrees) {
  count(Counter::kSymbolError, 70'000);
  count(Counter::kLinkDowned, 3);
  count(Counter::kRcvErrors, 3);
  scrape();
  silence(true);
  count(Counter::kRcvErrors, 1);
  for (int run = 0; run < 3; ++run) {
    const Scrape metrics = scrape();
    EXPECT_EQ(errors(metrics, "symbol_error"), std::nullopt);
    EXPECT_EQ(errors(metrics, "port_rcv_errors"), std::nullopt);
    EXPECT_EQ(errors(metrics, "link_downed"), 3);
    EXPECT_EQ(metrics.value("local_transmit_bytes_total"), 4000);
  }
  const size_t sent = rig.mads.perf_gets;
  count(Counter::kLinkDowned, 1);
  EXPECT_EQ(errors(scrape(), "link_downed"), 4);
  EXPECT_EQ(rig.mads.perf_gets, sent);

  silence(false);
  rig.clock.advance(30s);
  const Scrape back = scrape();
  EXPECT_EQ(errors(back, "symbol_error"), 70'000);
  EXPECT_EQ(errors(back, "port_rcv_errors"), 4);
  EXPECT_EQ(back.value("local_clears_total"), 0);
}

TEST_F(SysfsWide, OneLostReadDoesNotStrandACountOnItsFile) {
  scrape();
  silence(true);
  EXPECT_EQ(symbol_errors(), 0);
  silence(false);
  count(Counter::kSymbolError, 70'000);
  EXPECT_EQ(symbol_errors(), 70'000);
}

TEST_F(SysfsWide, AWideCountDoesNotComeBackNarrowAfterARestart) {
  count(Counter::kSymbolError, 70'000);
  scrape();
  for (int run = 0; run < 2; ++run) {
    restart();
    silence(true);
    EXPECT_EQ(symbol_errors(), std::nullopt);
  }
  silence(false);
  EXPECT_EQ(symbol_errors(), 70'000);
}

TEST_F(SysfsWide, AnAccumulatedCountDoesNotComeBackWideAfterARestart) {
  rig.fabric.permitted = false;
  count(Counter::kSymbolError, 40);
  scrape();
  own_port().clear_counters();
  count(Counter::kSymbolError, 2);
  EXPECT_EQ(symbol_errors(), 42);

  restart();
  rig.fabric.permitted = true;
  EXPECT_EQ(symbol_errors(), 42);
}

// Shows a second node of the fake fabric as another adapter of this host.
class HostWithTwoAdapters final : public Hardware {
 public:
  explicit HostWithTwoAdapters(fake::Fabric& fabric) : fabric_(fabric) {}

  std::vector<LocalPort> local_ports(const std::string& device) override {
    return device == "another"
               ? std::vector<LocalPort>{{.device = device, .number = 1, .node_guid = small::kHostB, .lid = 2}}
               : fabric_.local_ports(device);
  }
  std::unique_ptr<Transport> open(const LocalPort& /*port*/, MadClass mad_class) override {
    return fabric_.open(fabric_.local_ports({}).front(), mad_class);
  }
  RawTopology walk(const LocalPort& from, const MadSettings& settings, const Deadline& deadline) override {
    return fabric_.walk(from, settings, deadline);
  }

 private:
  fake::Fabric& fabric_;
};

TEST_F(SysfsWide, ASilentPortDoesNotUseUpAnothersTime) {
  HostWithTwoAdapters hardware(rig.fabric);
  FabricAccess access(hardware, rig.clock, rig.mads, {}, {});
  rig.fabric.node(small::kHostB).silent = true;
  count(Counter::kSymbolError, 70'000);
  const std::vector<sysfs::Device> devices{
      {.name = "another", .guid = small::kHostB, .ports = {{.number = 1, .state = 4, .lid = 2}}},
      {.name = "fake0", .guid = small::kSelf, .ports = {{.number = 1, .state = 4, .lid = 1}}}};

  const auto values = sysfs::MadReader(access, rig.clock).read(devices, {rig.clock.now() + 100ms});
  ASSERT_EQ(values.size(), 1U);
  EXPECT_EQ(values.at({"fake0", 1}).wide_errors.get(Counter::kSymbolError), 70'000U);
  EXPECT_EQ(rig.mads.perf_gets, 3U);
}

}  // namespace
}  // namespace ibscope::test
