#include <gtest/gtest.h>

#include "collectors/mtu/collector.h"
#include "health/checks/mtu.h"
#include "health/run_checks.h"
#include "tests/support/published_sweep.h"

namespace ibscope::test {
namespace {

class MtuTest : public testing::Test, public Rig {
 protected:
  MtuTest() {
    small::build(fabric);
    publish_topology();
    start(collectors::mtu_collector());
    // Byte 36 of PortInfo has the MTU's code in its upper half.
    fabric.on_reply = [](fake::Exchange& exchange) {
      if (exchange.attribute() == 0x15) {
        exchange.reply_data()[36] = exchange.node->guid == small::kHostC ? 0x40 : 0x50;
      }
    };
  }

  health::Report report() {
    return health::run_checks({.collectors = {{.name = "topology"}, {.name = "mtu"}}, .results = results()},
                              {}, std::array{health::mtu_check()});
  }
};

TEST_F(MtuTest, ALowMtuReachesTheMetricsAndTheReport) {
  const Scrape seen = scrape("mtu");

  EXPECT_EQ(seen.value("port_mtu_bytes", at({small::kHostB, 1})), 4096);
  EXPECT_EQ(seen.value("port_mtu_bytes", at({small::kHostC, 1})), 2048);
  ASSERT_EQ(report().findings.size(), 1);
  EXPECT_EQ(report().findings[0].summary, "host-c mlx5_0 port 1 has an MTU of 2048, and others have 4096.");
}

TEST_F(MtuTest, ASilentAdapterIsLeftOutAndTheReportIsNotOk) {
  fabric.node(small::kHostC).silent = true;

  EXPECT_EQ(scrape("mtu").count("port_mtu_bytes"), 2);
  EXPECT_EQ(report().status, health::Severity::kUnknown);
}

TEST_F(MtuTest, AnAnswerFromAnotherNodeIsDiscarded) {
  swap_lids(fabric, {small::kHostB, 1}, {small::kHostC, 1});

  EXPECT_EQ(scrape("mtu").count("port_mtu_bytes"), 1);
  EXPECT_EQ(early_runs_requested["topology"], 1);
}

}  // namespace
}  // namespace ibscope::test
