// 48,000 ports, with the default timeouts and windows. All times are simulated.

#include "fabric/counters/analysed_sweep.h"
#include "tests/support/fabric_fixture.h"
#include "tests/support/log_capture.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class SlowLargeFabricTest : public FabricFixture {
 protected:
  SlowLargeFabricTest() : FabricFixture(false) { fake::build_fat_tree(fabric, 20); }

  size_t ports_read() {
    EXPECT_EQ(try_sweep().failure, "");
    return result<AnalysedSweep>()->sweep->ports_read;
  }

  // With the hosts that hang from it.
  void set_silent(fake::Node& node, bool silent) {
    node.silent = silent;
    for (const fake::Port& port : node.ports) {
      if (port.peer && !fabric.node(port.peer->guid).is_switch()) {
        fabric.node(port.peer->guid).silent = silent;
      }
    }
  }

  void set_casualties_silent(bool silent) {
    size_t index = 0;
    for (auto& [guid, node] : fabric.nodes()) {
      if (++index % 100 == 50 || node.description == "leaf7") {
        set_silent(node, silent);
      }
    }
  }

  void record(const std::string& name, Duration duration) {
    RecordProperty(name, std::to_string(to_seconds(duration)));
  }
};

TEST_F(SlowLargeFabricTest, SilentNodesCostTwoRetryCyclesAtMostAndThenNothing) {
  const LogCapture logged;
  ASSERT_EQ(ports_read(), 48000U);
  ports_read();
  const Duration healthy = last_sweep_took;
  record("healthy_seconds", healthy);

  set_casualties_silent(true);
  size_t answering = 0;
  for (const auto& [guid, node] : fabric.nodes()) {
    answering += node.silent ? 0 : node.ports.size() - 1;
  }
  EXPECT_EQ(ports_read(), answering);
  RecordProperty("ports_lost", static_cast<int>(48000 - answering));
  EXPECT_LE(last_sweep_took, healthy + 2 * mad_settings.retry_cycle());
  EXPECT_LE(fabric.most_in_flight, 32U + 256);
  EXPECT_LE(logged.count("could not read"), 10U);
  record("first_faulty_seconds", last_sweep_took);

  Duration slowest{};
  for (int repeat = 0; repeat < 4; ++repeat) {
    EXPECT_EQ(ports_read(), answering);
    slowest = std::max(slowest, last_sweep_took);
  }
  // With hardly a break between sweeps, the probes are still out when the next one starts.
  clock.advance(5min);
  for (int repeat = 0; repeat < 2; ++repeat) {
    idle("perf", 1ms);
    const TimePoint started = clock.now();
    collect("perf");
    slowest = std::max(slowest, clock.now() - started);
  }
  EXPECT_LE(to_seconds(slowest), 1.1 * to_seconds(healthy));
  record("slowest_later_seconds", slowest);

  set_casualties_silent(false);
  const TimePoint recovered = clock.now();
  while (ports_read() != 48000) {
    ASSERT_LT(clock.now() - recovered, 5min);
  }
}

}  // namespace
}  // namespace ibscope::test
