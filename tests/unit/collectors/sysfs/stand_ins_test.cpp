#include "fabric/sysfs/stand_ins.h"

#include <filesystem>
#include <random>

#include "collectors/compat/node_exporter.h"
#include "fabric/sysfs/local_sweep.h"
#include "host.h"
#include "open_watch.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;
using sysfs::counts_traffic;

// This host's adapter on the fake fabric, with all its files in counters/.
class SysfsStandIns : public SysfsHost {
 protected:
  static constexpr size_t kFiles = 21;
  static constexpr size_t kTrafficFiles = 8;

  SysfsStandIns() {
    small::build(rig.fabric);
    self().capabilities = fake::kWideErrors;
    rig.state_path = root.path("state.json");
    add_adapter("fake0");
    put("fake0", {{"node_guid", "0000:0000:0000:0100"}, {"ports/1/lid", "0x1"}});
    for (const CounterSpec& spec : kCounters) {
      count(spec.id, counts_traffic(spec) ? 1000 : 0);
    }
  }

  fake::Node& self() { return rig.fabric.node(small::kSelf); }
  fake::Port& port() { return rig.fabric.port({small::kSelf, 1}); }

  void write_file(Counter counter, uint64_t value) const {
    if (const std::string_view file = spec_of(counter).sysfs_file; !file.empty()) {
      put("fake0/ports/1/counters", {{std::string(file), std::to_string(value)}});
    }
  }

  void count(Counter counter, uint64_t events) {
    port().count(counter, events);
    const auto& shown = counts_traffic(spec_of(counter)) ? port().wide : port().narrow;
    write_file(counter, shown.at(static_cast<size_t>(counter)));
  }

  // Also sets `files_read`.
  Scrape watched_scrape() {
    const OpenWatch watch(path("fake0/ports/1/counters"));
    Scrape metrics = scrape();
    files_read = watch.opened_files().size();
    return metrics;
  }
  std::optional<double> packets() { return watched_scrape().value("local_transmit_packets_total"); }

  size_t files_read = 0;
};

TEST_F(SysfsStandIns, OneMadReplacesAllTheFiles) {
  rig.compat = {collectors::node_exporter_mode()};
  EXPECT_EQ(packets(), 1000);
  EXPECT_EQ(files_read, kFiles);
  count(Counter::kXmitData, 5);
  count(Counter::kSymbolError, 70'000);
  const size_t sent = rig.mads.perf_gets;
  const Scrape metrics = watched_scrape();
  EXPECT_EQ(files_read, 0U);
  EXPECT_EQ(rig.mads.perf_gets - sent, 1U);
  EXPECT_EQ(rig.mads.smps + rig.mads.sets + rig.mads.vendor_gets, 0U);
  EXPECT_EQ(metrics.value("local_transmit_bytes_total"), 4020);
  EXPECT_EQ(errors(metrics, "symbol_error"), 70'000);
  // Baselines and node_exporter's names get what the files would show.
  const sysfs::LocalSweep::Port& swept = rig.result<sysfs::LocalSweep>()->ports.at(0);
  EXPECT_EQ(swept.in_files.get(Counter::kSymbolError), 65'535U);
  EXPECT_EQ(metrics.value("node_infiniband_symbol_error_total"), 65'535);
}

TEST_F(SysfsStandIns, NarrowErrorsTakeASecondMadAndAreStillAccumulated) {
  self().capabilities = fake::kNarrowErrors;
  scrape();
  count(Counter::kSymbolError, 40);
  const size_t sent = rig.mads.perf_gets;
  EXPECT_EQ(errors(watched_scrape(), "symbol_error"), 40);
  EXPECT_EQ(files_read, 0U);
  EXPECT_EQ(rig.mads.perf_gets - sent, 2U);
  port().narrow = {};
  count(Counter::kSymbolError, 2);
  EXPECT_EQ(errors(scrape(), "symbol_error"), 42);
}

TEST_F(SysfsStandIns, TheFilesServeInTheSameScrapeWhenTheMadFailsOrCannotBeSent) {
  scrape();
  self().silent = true;
  count(Counter::kXmitPackets, 1);
  EXPECT_EQ(packets(), 1001);
  EXPECT_EQ(files_read, kFiles);
  self().silent = false;
  scrape();
  EXPECT_EQ(packets(), 1001);
  EXPECT_EQ(files_read, 0U);

  count(Counter::kXmitPackets, 1);
  put("fake0/ports/1", {{"state", "1: DOWN"}});
  EXPECT_EQ(packets(), 1002);
}

TEST_F(SysfsStandIns, TrafficStaysOnItsFilesIfTheMadCountsTheWholePort) {
  port().count(Counter::kRcvPackets, 50);
  scrape();
  port().count(Counter::kXmitPackets, 1'000'000);
  EXPECT_EQ(packets(), 1000);
  EXPECT_EQ(files_read, kTrafficFiles);
}

TEST_F(SysfsStandIns, OurOwnMadsAndLaterTrafficDuringAReadingAreNoDisagreement) {
  uint64_t meanwhile = 1;
  rig.fabric.on_request = [&](const fake::Exchange& /*exchange*/) {
    port().count(Counter::kXmitPackets, meanwhile);
  };
  scrape();
  write_file(Counter::kXmitPackets, 1002);
  meanwhile = 1'000'000;
  rig.clock.advance(sysfs::StandIns::kComparedEvery);
  EXPECT_EQ(packets(), 1002);
  EXPECT_EQ(files_read, kFiles);
  EXPECT_EQ(packets(), 2'001'002);
  EXPECT_EQ(files_read, 0U);
}

TEST_F(SysfsStandIns, SourcesThatDriftApartCauseNoFallAndTheFileIsFollowedAgain) {
  scrape();
  port().count(Counter::kXmitPackets, 500);
  EXPECT_EQ(packets(), 1500);
  rig.clock.advance(sysfs::StandIns::kComparedEvery);
  EXPECT_EQ(packets(), 1500);
  write_file(Counter::kXmitPackets, 1007);
  EXPECT_EQ(packets(), 1507);
  EXPECT_EQ(scrape().value("local_clears_total"), 0);
  write_file(Counter::kXmitPackets, 3);
  EXPECT_EQ(packets(), 3);
}

TEST_F(SysfsStandIns, AClearIsAResetOnlyIfTheFilesShowItToo) {
  scrape();
  count(Counter::kXmitPackets, 5000);
  scrape();
  port().wide = {};
  for (const CounterSpec& spec : kCounters) {
    count(spec.id, counts_traffic(spec) ? 2000 : 0);
  }
  EXPECT_EQ(packets(), 2000);
  scrape();
  port().wide = {};
  EXPECT_EQ(packets(), 2000);
  EXPECT_EQ(scrape().value("local_clears_total"), 1);
}

TEST_F(SysfsStandIns, AClearOfAMadThatHadRunAheadCausesNoFall) {
  scrape();
  port().count(Counter::kXmitPackets, 500);
  EXPECT_EQ(packets(), 1500);
  port().wide = {};
  EXPECT_EQ(packets(), 1500);
}

TEST_F(SysfsStandIns, TrafficFilesThatMayHave32BitsAreStillRead) {
  for (const CounterSpec& spec : kCounters) {
    if (spec.group == CounterGroup::kUnicastMulticast) {
      std::filesystem::remove(path("fake0/ports/1/counters/" + std::string(spec.sysfs_file)));
    }
  }
  scrape();
  watched_scrape();
  EXPECT_EQ(files_read, 4U);
}

TEST_F(SysfsStandIns, ACountThatIsAccumulatedFromItsFileKeepsTheFile) {
  rig.fabric.permitted = false;
  count(Counter::kSymbolError, 40);
  scrape();
  port().clear_counters();
  count(Counter::kSymbolError, 2);
  scrape();
  rig.fabric.permitted = true;
  scrape();
  port().narrow = {};
  count(Counter::kSymbolError, 1);
  EXPECT_EQ(errors(scrape(), "symbol_error"), 43);
}

TEST_F(SysfsStandIns, NewFirmwareIsAskedWhatItOffersAndComparedAfresh) {
  self().capabilities = fake::kNarrowErrors;
  scrape();
  self().capabilities = fake::kWideErrors;
  put("fake0", {{"fw_ver", "20.9.9"}});
  port().count(Counter::kXmitPackets, 500);
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.value("local_transmit_packets_total"), 1000);
  EXPECT_EQ(errors(metrics, "qp1_dropped"), 0);
}

TEST_F(SysfsStandIns, AVirtualFunctionKeepsItsFiles) {
  make_virtual("fake0");
  scrape();
  watched_scrape();
  EXPECT_EQ(files_read, kFiles);
}

TEST_F(SysfsStandIns, TotalsEqualTheTruthWhicheverWayTheyCome) {
  self().capabilities = fake::kNarrowErrors;
  std::mt19937 random(5);
  uint64_t sent = 1000;
  uint64_t symbol_errors = 0;
  std::set<size_t> ways;
  for (int step = 0; step < 80; ++step) {
    if (random() % 10 == 0) {
      restart();
    }
    self().silent = random() % 5 == 0;
    rig.clock.advance(random() % 8 == 0 ? 20min : 1min);
    const uint64_t events = random() % 100;
    count(Counter::kXmitPackets, events);
    count(Counter::kSymbolError, events % 3);
    sent += events;
    symbol_errors += events % 3;
    const Scrape metrics = watched_scrape();
    ASSERT_EQ(metrics.value("local_transmit_packets_total"), sent) << "step " << step;
    ASSERT_EQ(errors(metrics, "symbol_error"), symbol_errors) << "step " << step;
    ways.insert(files_read);
  }
  EXPECT_EQ(ways, (std::set<size_t>{0, kFiles}));
}

}  // namespace
}  // namespace ibscope::test
