// Clears, ours and other tools'.

#include "support/file.h"
#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"
#include "tests/support/log_capture.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class ClearsTest : public FabricFixture {
 protected:
  static std::optional<double> symbol_errors(const Scrape& scrape) {
    return scrape.value("port_errors_total", counter_at(kHostB, "symbol_error"));
  }

  uint64_t narrow(Counter counter) { return fabric.port(kHostB).narrow.at(static_cast<size_t>(counter)); }

  // From now on these ports wait without a break, at so many ticks a second.
  void stall(const std::vector<PortId>& ports, double ticks_per_second) {
    fabric.on_request = [this, ports, ticks_per_second, last = clock.now()](fake::Exchange&) mutable {
      const auto ticks = static_cast<uint64_t>(to_seconds(clock.now() - last) * ticks_per_second);
      for (const PortId id : ports) {
        fabric.port(id).count(Counter::kXmitWait, ticks);
      }
      last = clock.now();
    };
  }
};

TEST_F(ClearsTest, AfterAnotherToolsClearNarrowCountersRiseOnAndWideOnesReset) {
  fabric.port(kHostB).count(Counter::kSymbolError, 100);
  fabric.port(kHostB).count(Counter::kXmitPackets, 5000);
  sweep();
  fabric.port(kHostB).clear_counters();
  fabric.port(kHostB).count(Counter::kSymbolError, 3);
  fabric.port(kHostB).count(Counter::kXmitPackets, 7);
  const Scrape scrape = sweep();
  EXPECT_EQ(symbol_errors(scrape), 103);
  EXPECT_EQ(scrape.value("port_transmit_packets_total", at(kHostB)), 7);
  EXPECT_EQ(scrape.value("clears_total", {{"by", "other"}}), 1);
  EXPECT_EQ(scrape.value("clears_total", {{"by", "ibscope"}}), 0);
}

TEST_F(ClearsTest, WithoutTheFlagAFullCounterIsLeftAlone) {
  fabric.port(kHostB).count(Counter::kSymbolError, 100000);
  sweep();
  EXPECT_EQ(sweep().value("port_reading_saturated", counter_at(kHostB, "symbol_error")), 1);
  EXPECT_EQ(mads.sets, 0U);
}

TEST_F(ClearsTest, ClearsOnlyTheCounterThatIsPastHalf) {
  mad_settings.allow_clears = true;
  fabric.node(kHostB.guid).capabilities = {0x9000, 0};
  for (const CounterSpec& full : kCounters) {
    if (full.narrow.bits == 0) {
      continue;
    }
    restart_exporter();
    fabric.port(kHostB).clear_counters();
    for (const CounterSpec& spec : kCounters) {
      fabric.port(kHostB).count(spec.id, spec.narrow.maximum() / 2 + (spec.id == full.id ? 1 : 0));
    }
    const std::string before = sweep().text();
    const std::string after = sweep().text();
    for (const CounterSpec& spec : kCounters) {
      EXPECT_EQ(narrow(spec.id), spec.id == full.id ? 0 : spec.narrow.maximum() / 2) << full.ib_name;
    }
    const size_t port_series_end = before.find("# HELP infiniband_clears_total");
    EXPECT_EQ(after.substr(0, port_series_end), before.substr(0, port_series_end));
  }
  EXPECT_EQ(mads.sets, 18U);
}

TEST_F(ClearsTest, NeverClearsWhatIsReadIn64Bits) {
  mad_settings.allow_clears = true;
  fabric.port(kHostB).count(Counter::kXmitData, uint64_t{1} << 40);
  fabric.port(kTrunk).count(Counter::kXmitWait, uint64_t{1} << 40);
  sweep();
  sweep();
  EXPECT_EQ(mads.sets, 0U);
}

TEST_F(ClearsTest, CountsNothingTwiceWhateverBecomesOfTheSet) {
  mad_settings.allow_clears = true;
  enum Fate { kSetLost, kReplyLost, kConfirmedButIgnored, kRefused };
  for (const Fate fate : {kSetLost, kReplyLost, kConfirmedButIgnored, kRefused}) {
    restart_exporter();
    fabric.port(kHostB).clear_counters();
    fabric.port(kHostB).count(Counter::kSymbolError, 40000);
    bool faulty = true;
    fabric.on_request = [&](fake::Exchange& exchange) {
      exchange.lost = faulty && exchange.is_set() && fate == kSetLost;
    };
    fabric.on_reply = [&](fake::Exchange& exchange) {
      if (faulty && exchange.is_set()) {
        exchange.lost = fate == kReplyLost;
        exchange.set_status(fate == kRefused ? 0x08 : 0);
        fabric.port(kHostB).count(Counter::kSymbolError, fate == kReplyLost ? 0 : 40000);
      }
    };
    sweep();
    const size_t sets_before = mads.sets;
    EXPECT_EQ(symbol_errors(sweep()), 40000) << fate;
    EXPECT_LE(mads.sets - sets_before, 8U);
    faulty = false;
    fabric.port(kHostB).count(Counter::kSymbolError, 5);
    EXPECT_EQ(symbol_errors(sweep()), 40005) << fate;
    EXPECT_LT(narrow(Counter::kSymbolError), 10U);
  }
}

TEST_F(ClearsTest, TheValueIsOnDiskBeforeTheSetGoesOut) {
  const TempDir dir;
  state_path = dir.path("state");
  mad_settings.allow_clears = true;
  fabric.port(kHostB).count(Counter::kSymbolError, 40000);
  std::string state_at_set;
  fabric.on_request = [&](fake::Exchange& exchange) {
    if (exchange.is_set()) {
      state_at_set = read_file(state_path, 1 << 20);
    }
  };
  sweep();
  sweep();
  restart_exporter();
  dir.write("state", state_at_set);
  EXPECT_EQ(narrow(Counter::kSymbolError), 0U);
  EXPECT_EQ(symbol_errors(sweep()), 40000);
}

TEST_F(ClearsTest, AFullStallAtNdrIsCountedWithoutSticking) {
  mad_settings.allow_clears = true;
  fabric.node(kLeft).capabilities = fake::kNarrowErrors;
  fabric.link(kTrunk, {kRight, 8}, {Speed::kNdr, 4});
  sweep();
  stall({kTrunk}, 1 / 0.16e-9);
  EXPECT_EQ(sweep().count("port_reading_saturated"), 1U) << "nothing foretold the first fill";
  double seconds = sweep().value("port_transmit_wait_seconds_total", at(kTrunk)).value();
  for (int repeat = 0; repeat < 3; ++repeat) {
    const size_t mads_before = mads.perf_gets + mads.sets;
    const double now = sweep().value("port_transmit_wait_seconds_total", at(kTrunk)).value();
    EXPECT_NEAR(now - seconds, 10, 0.02);
    EXPECT_LT(mads.perf_gets + mads.sets - mads_before, 150U);
    seconds = now;
  }
  fabric.on_request = nullptr;
  for (int repeat = 0; repeat < 3; ++repeat) {
    sweep();
  }
  const size_t gets_before = mads.perf_gets;
  sweep();
  EXPECT_EQ(mads.perf_gets - gets_before, 14U) << "once it is quiet, only the sweep reads it";
}

TEST_F(ClearsTest, StaysWithinTheBudgetAndFlagsWhatItCannotKeepUpWith) {
  mad_settings.allow_clears = true;
  perf_flags["collector.perf.reset-budget"] = "10";
  stall({kHostB, kHostC, {kSelf, 1}}, 20e9);
  sweep();
  sweep();
  const size_t before = mads.perf_gets + mads.sets + mads.smps;
  const Scrape scrape = sweep();
  constexpr size_t kSweepItself = 11;
  EXPECT_NEAR(static_cast<double>(mads.perf_gets + mads.sets + mads.smps - before - kSweepItself), 10 * 10,
              4);
  EXPECT_EQ(scrape.count("port_reading_saturated"), 3U);
}

TEST_F(ClearsTest, DoesNotClearTheNodeThatTookOverALid) {
  mad_settings.allow_clears = true;
  fabric.port(kHostB).count(Counter::kSymbolError, 50000);
  sweep();
  // A believable rise, so that only an SMP can tell.
  fabric.port(kHostC).count(Counter::kSymbolError, 60000);
  fabric.set_lid(kHostC, fabric.port(kHostB).lid);
  idle("perf", 5s);
  EXPECT_EQ(mads.sets, 0U);
  fabric.set_lid(kHostB, 99);
  walk();
  EXPECT_EQ(symbol_errors(sweep()), 50000);
}

TEST_F(ClearsTest, BacksOffFromAPortThatIgnoresSets) {
  const LogCapture logged;
  mad_settings.allow_clears = true;
  fabric.port(kHostB).count(Counter::kSymbolError, 50000);
  fabric.on_request = [](fake::Exchange& exchange) { exchange.lost = exchange.is_set(); };
  for (int repeat = 0; repeat < 360; ++repeat) {
    try_sweep();
  }
  EXPECT_LT(mads.sets, 25U) << "in an hour";
  EXPECT_EQ(logged.count("does not let its counters be cleared"), 1U);
}

TEST_F(ClearsTest, SaysSoWhenALostReadingMayHideAClear) {
  mad_settings.allow_clears = true;
  fabric.port(kHostB).count(Counter::kSymbolError, 40000);
  bool lose_next = false;
  fabric.on_reply = [&](fake::Exchange& exchange) {
    exchange.lost = std::exchange(lose_next, exchange.is_set() && mads.sets == 0);
    if (exchange.lost) {
      fabric.port(kHostB).count(Counter::kSymbolError, 41000);
    }
  };
  sweep();
  const Scrape scrape = sweep();
  EXPECT_EQ(symbol_errors(scrape), 41000);
  EXPECT_EQ(scrape.value("port_reading_saturated", counter_at(kHostB, "symbol_error")), 1);
  EXPECT_EQ(sweep().count("port_reading_saturated"), 0U);
}

TEST_F(ClearsTest, CarriedOverCountsOutliveARestartAndAClearDuringIt) {
  const TempDir dir;
  state_path = dir.path("state");
  fabric.port(kHostB).count(Counter::kSymbolError, 100);
  fabric.port(kHostC).count(Counter::kSymbolError, 9);
  sweep();
  fabric.port(kHostB).clear_counters();
  fabric.port(kHostB).count(Counter::kSymbolError, 20);
  EXPECT_EQ(symbol_errors(sweep()), 120);
  EXPECT_EQ(parse_state(read_file(state_path, 1 << 20)).counters.at("perf").counts,
            (std::vector<SavedCounters::Count>{{to_string(kHostB), "symbol_error", 100, 20}}));
  restart_exporter();
  fabric.port(kHostB).clear_counters();
  fabric.port(kHostB).count(Counter::kSymbolError, 3);
  EXPECT_EQ(symbol_errors(sweep()), 123);

  // New firmware brings the 64-bit counter, which has nothing to do with what was carried over.
  restart_exporter();
  fabric.node(kHostB.guid).capabilities = fake::kWideErrors;
  EXPECT_EQ(symbol_errors(sweep()), 3);
}

}  // namespace
}  // namespace ibscope::test
