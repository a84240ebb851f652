#include <gtest/gtest.h>

#include "collectors/common/topology_labels.h"
#include "tests/support/errors.h"
#include "tests/support/rig.h"
#include "tests/support/sketch.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

class Handover : public testing::Test, public test::Rig {
 protected:
  using Run = std::function<Collected(const Inputs&)>;

  struct Given {
    int value;
  };

  class Scripted final : public Collector {
   public:
    explicit Scripted(const Run& run) : run_(run) {}
    Collected collect(const Inputs& inputs, const Deadline& /*deadline*/) override { return run_(inputs); }

   private:
    const Run& run_;
  };

  Handover() { max_age = 30s; }

  void start_with(CollectorSpec spec, const Run& run) {
    spec.create = [&run](Context& /*context*/) { return std::make_unique<Scripted>(run); };
    start(spec);
  }
  void start_giver(bool failure_withdraws_results = false) {
    start_with({.name = "giver",
                .summary = "",
                .gives = {typeid(Given)},
                .failure_withdraws_results = failure_withdraws_results,
                .schedule = {},
                .create = {}},
               give);
    collect("giver");
  }
  // Returns what a collector with this input is given.
  std::optional<int> seen_with(const std::vector<Input>& uses) {
    start_with({.name = "reader", .summary = "", .uses = uses, .schedule = {}, .create = {}}, read);
    collect("reader");
    return seen;
  }

  std::optional<int> seen;
  Run give = [](const Inputs&) { return Collected{.results = ResultSet(std::make_shared<Given>(Given{7}))}; };
  Run read = [this](const Inputs& inputs) {
    const auto given = inputs.find<Given>();
    seen = given ? std::optional(given->value) : std::nullopt;
    return Collected{};
  };
};

TEST_F(Handover, AnExpiredResultIsGivenOnlyToThoseThatAskedForAnyAge) {
  start_giver();
  clock.advance(30s);
  EXPECT_EQ(seen_with({current<Given>()}), 7);

  clock.advance(1s);
  EXPECT_EQ(seen_with({current<Given>()}), std::nullopt);
  EXPECT_EQ(result<Given>(), nullptr);
  EXPECT_EQ(seen_with({latest<Given>()}), 7);
}

TEST_F(Handover, AnUnchangedResultIsKeptForLonger) {
  start_giver();
  give = [](const Inputs&) { return Collected{.unchanged = true}; };
  clock.advance(20s);
  collect("giver");
  clock.advance(20s);

  EXPECT_EQ(seen_with({current<Given>()}), 7);
}

TEST_F(Handover, ARunWithoutTheResultWithdrawsIt) {
  start_giver();
  give = [](const Inputs&) { return Collected{.failure = "nothing answered"}; };
  collect("giver");

  EXPECT_EQ(seen_with({latest<Given>()}), std::nullopt);
}

TEST_F(Handover, ARunThatThrowsWithdrawsTheResultOnlyIfTheCollectorSaysSo) {
  const Run working = give;
  for (const bool withdraws : {false, true}) {
    give = working;
    start_giver(withdraws);
    give = [](const Inputs&) -> Collected { throw Error("gone"); };
    EXPECT_ERROR(collect("giver"), "gone");

    EXPECT_EQ(seen_with({current<Given>()}).has_value(), !withdraws);
  }
}

TEST_F(Handover, WhatIsNotDeclaredIsNeitherReadNorGiven) {
  start_giver();
  EXPECT_THROW(seen_with({}), std::logic_error);

  give = [](const Inputs&) { return Collected{.results = ResultSet(std::make_shared<int>(1))}; };
  EXPECT_THROW(collect("giver"), std::logic_error);
}

TEST(LabelCache, SharesEqualLabelsAndKeepsNoTopologyAlive) {
  test::Sketch sketch;
  const PortId uplink = sketch.link("leaf", "spine");
  auto first = std::make_shared<const Topology>(sketch.topology());
  sketch.port(uplink).state = PortState::kInit;
  const auto second = std::make_shared<const Topology>(sketch.topology());
  sketch.node("leaf").name = "renamed";
  const auto third = std::make_shared<const Topology>(sketch.topology());

  LabelCache cache;
  const std::weak_ptr<const metrics::LabelRows> first_nodes = cache.of(first).nodes;
  EXPECT_EQ(cache.of(first).nodes, first_nodes.lock());
  EXPECT_EQ(cache.of(second).ports, cache.of(first).ports);
  EXPECT_NE(cache.of(third).ports, cache.of(first).ports);

  first.reset();
  cache.of(third);
  EXPECT_TRUE(first_nodes.expired());
}

}  // namespace
}  // namespace ibscope::collectors
