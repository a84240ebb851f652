#include <gtest/gtest.h>

#include "lab/packets/truth.h"

namespace ibscope::packets {
namespace {

// Hosts 0 to 2 on one leaf and 3 to 5 on another, with one spine unless a test adds one. Each expected value
// follows from the case in closed form.
class PacketModel : public testing::Test {
 protected:
  static constexpr size_t kLeft = 6;
  static constexpr size_t kRight = 7;
  static constexpr size_t kEndless = 1'000'000;
  static constexpr double kClose = 0.015;

  PacketModel() {
    for (const unsigned level : {0, 0, 0, 0, 0, 0, 1, 1}) {
      network.add_device(level);
    }
    for (size_t host = 0; host < kLeft; ++host) {
      network.add_cable(host, host < 3 ? kLeft : kRight);
    }
    up = add_spine();
    down = up + 3;
  }

  size_t add_spine() {
    const size_t spine = network.add_device(2);
    const size_t link = network.add_cable(kLeft, spine);
    network.add_cable(kRight, spine);
    return link;
  }
  static size_t from_host(size_t host) { return 2 * host; }
  static size_t to_host(size_t host) { return 2 * host + 1; }
  void send(size_t from, size_t to, double pace = 1) {
    scenario.jobs.push_back({.steps = {{{from, to, kEndless}}}, .pace = pace});
  }
  std::map<size_t, TrueRoot> run(Routing routing = Routing::kRegular, const Settings& settings = {}) {
    Dice dice(1);
    scenario.routes = find_routes(network, routing, dice);
    records = simulate(scenario, settings);
    return true_roots(network, records);
  }

  Scenario scenario;
  Network& network = scenario.network;
  size_t up = 0;
  size_t down = 0;
  std::vector<LinkRecord> records;
};

TEST_F(PacketModel, CarriesLineRateWithoutWaiting) {
  send(0, 3);
  EXPECT_TRUE(run().empty());
  EXPECT_EQ(records[to_host(3)].sending, 1);
  EXPECT_EQ(records[up].waiting + records[from_host(0)].waiting, 0);
}

TEST_F(PacketModel, GivesASmallFlowAllItWantsAndTheFullLinkNoWaits) {
  send(0, 3);
  send(1, 4, 0.2);
  const auto roots = run();
  EXPECT_NEAR(records[to_host(3)].sending, 0.8, kClose);
  EXPECT_NEAR(records[from_host(0)].waiting_for.at(up), 0.2, kClose);
  EXPECT_EQ(records[up].waiting + records[from_host(1)].waiting, 0);
  ASSERT_EQ(roots.size(), 1);
  EXPECT_FALSE(roots.at(up).needed());
}

TEST_F(PacketModel, SharesAnOutputAmongItsInputsAndNotAmongFlows) {
  for (const size_t host : {0, 1, 4}) {
    send(host, 3);
  }
  const auto roots = run();
  EXPECT_NEAR(records[from_host(4)].sending, 0.5, kClose);
  EXPECT_NEAR(records[from_host(0)].sending, 0.25, kClose);
  EXPECT_NEAR(records[from_host(0)].waiting_for.at(to_host(3)), 0.75, kClose);
  ASSERT_EQ(roots.size(), 1);
  EXPECT_EQ(roots.at(to_host(3)).cause, "receiver_link_full");
}

TEST_F(PacketModel, LetsASlowHostHoldUpAFlowThatMerelySharesALink) {
  network.links[to_host(3)].drain = 0.2;
  send(0, 3);
  send(1, 4);
  const auto roots = run();
  EXPECT_NEAR(records[to_host(4)].sending, 0.2, kClose);
  EXPECT_NEAR(records[to_host(3)].waiting, 0.8, kClose);
  EXPECT_NEAR(records[down].waiting_for.at(to_host(3)), 0.6, kClose);
  ASSERT_EQ(roots.size(), 1);
  EXPECT_EQ(roots.at(to_host(3)).cause, "slow_receiver");
}

TEST_F(PacketModel, FillsANarrowLinkOnlyWhileAPausingJobSends) {
  network.links[down].lanes = 1;
  scenario.jobs.push_back({.steps = {{{0, 3, 500}}}, .duty = 0.5});
  const auto roots = run();
  EXPECT_NEAR(records[down].sending, 0.5, kClose);
  EXPECT_NEAR(records[up].sending, 0.125, kClose);
  // Three quarters of the time in which it has packets, less what filling the buffer takes.
  EXPECT_NEAR(records[up].waiting_for.at(down), 0.375 * (1 - 16.0 / 0.75 / 500), kClose);
  EXPECT_EQ(roots.at(down).cause, "degraded_link");
}

TEST_F(PacketModel, MakesAStepWaitForItsSlowestFlow) {
  network.links[from_host(0)].lanes = 2;
  scenario.jobs.push_back({ring_all_reduce({0, 1, 2}, 500, 1)});
  EXPECT_TRUE(run().empty());
  EXPECT_NEAR(records[from_host(0)].sending, 1, kClose);
  EXPECT_NEAR(records[from_host(1)].sending, 0.5, 2 * kClose);
}

TEST_F(PacketModel, LetsAdaptiveRoutesUndoACollision) {
  add_spine();
  send(0, 3);
  send(1, 5);
  EXPECT_EQ(run().at(up).cause, "uneven_routing");
  EXPECT_NEAR(records[to_host(3)].sending, 0.5, kClose);
  EXPECT_TRUE(run(Routing::kAdaptive).empty());
  EXPECT_NEAR(records[to_host(3)].sending, 1, kClose);
}

TEST_F(PacketModel, StopsAllThatShareABufferWithAHungHost) {
  network.links[to_host(3)].drain = 0;
  send(0, 3);
  send(1, 4);
  EXPECT_EQ(run().size(), 1);
  EXPECT_EQ(records[from_host(1)].waiting_for.at(to_host(3)), 1);
}

}  // namespace
}  // namespace ibscope::packets
