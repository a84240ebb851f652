#include "fabric/congestion/fabric_congestion.h"
#include "staged_state.h"

namespace ibscope::test {
namespace {

using health::Severity;

// Only the congestion check speaks here, so that the others' findings cannot stand in for its own.
class UnmeasuredStall : public StagedState {
 protected:
  UnmeasuredStall() { give_topology(sketch.topology()); }

  health::Report after(const std::function<void(Sweep&)>& first, const std::function<void(Sweep&)>& second) {
    give_sweep(first);
    give_sweep(second);
    const auto swept = state.results.find<AnalysedSweep>();
    give("congestion", FabricCongestion{swept->fabric, swept->rates, {}});
    return report({.skipped = {"counters", "errors", "links"}});
  }
  static void idle(Sweep& /*sweep*/) {}

  const PortId uplink = sketch.id("leaf0", 1);
  const PortId adapter = sketch.peer(sketch.id("leaf0", 3)).id;
};

TEST_F(UnmeasuredStall, PortsThatDoNotWaitNeedNoTick) {
  EXPECT_EQ(after(idle, idle).finding_count, 0);
}

TEST_F(UnmeasuredStall, ASwitchPortThatIsStuckUnreadOrWithoutTheCounterIsNotOk) {
  const std::vector<std::pair<std::function<void(Sweep&)>, std::string>> faults{
      {[&](Sweep& sweep) { sample(sweep, uplink).saturated.add(Counter::kXmitWait); }, "is stuck"},
      {[&](Sweep& sweep) { sample(sweep, uplink) = {}; }, "cannot be read"},
      {[&](Sweep& sweep) {
         sample(sweep, uplink).totals = {};
         sample(sweep, uplink).totals.set(Counter::kXmitData, 0);
       },
       "gives no PortXmitWait"}};
  for (const auto& [fault, cause] : faults) {
    const health::Report found = after(fault, fault);

    EXPECT_EQ(found.status, Severity::kUnknown) << cause;
    EXPECT_EQ(found.findings.at(0).summary,
              "Cannot tell how much of the time is spent waiting on 1 switch port: leaf0 port 1.");
    EXPECT_NE(found.findings.at(0).advice.find(cause), std::string::npos) << cause;
  }
}

TEST_F(UnmeasuredStall, OneLostReplyIsANote) {
  const auto miss = [&](Sweep& sweep) { sample(sweep, uplink) = {}; };
  for (const health::Report& found : {after(idle, miss), after(miss, idle)}) {
    EXPECT_EQ(found.status, Severity::kNote);
    EXPECT_EQ(found.findings.at(0).kind, "stall_not_yet_known");
  }
}

TEST_F(UnmeasuredStall, AnAdaptersUnknownTickIsSaidButIsNoBlindSpot) {
  const health::Report found =
      after(idle, [&](Sweep& sweep) { sample(sweep, adapter).totals.set(Counter::kXmitWait, 900); });

  EXPECT_EQ(found.status, Severity::kNote);
  EXPECT_EQ(found.findings.at(0).summary,
            "Congestion is judged at the switches: the stall of 1 adapter port is unknown.");
}

TEST_F(UnmeasuredStall, AdaptersThatAreNotPolledAreSaid) {
  const auto skip_adapter = [&](Sweep& sweep) {
    sweep.switches_only = true;
    sample(sweep, adapter) = {};
  };

  EXPECT_EQ(after(skip_adapter, skip_adapter).findings.at(0).kind, "adapters_not_polled");
}

}  // namespace
}  // namespace ibscope::test
