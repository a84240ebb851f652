#include "staged_state.h"
#include "support/error.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;
using enum Counter;
using health::Severity;

// The hosts "gpu" and "gpu2" have an adapter on each leaf, and "solo" has one adapter.
class FaultyLinks : public StagedState {
 protected:
  FaultyLinks() {
    give_topology(sketch.topology());
    sweep();
  }

  std::vector<PortId> attach(const std::string& host) {
    return {sketch.attach(host + " mlx5_0", NodeKind::kAdapter, "leaf0"),
            sketch.attach(host + " mlx5_1", NodeKind::kAdapter, "leaf1")};
  }
  PortId far(PortId port) { return sketch.port(port).peer.value(); }
  void count(PortId port, Counter counter, uint64_t more) { totals[{port, counter}] += more; }
  void drop(PortId port) {
    count(port, kLinkDowned, 1);
    count(far(port), kLinkDowned, 1);
  }
  // As the switches see it: the adapters' counters start anew.
  void reboot(const std::vector<PortId>& adapters) {
    for (const PortId adapter : adapters) {
      count(far(adapter), kLinkDowned, 1);
    }
    sweep();
  }
  void run_job() { give("jobs", JobTable({{.id = "812", .hosts = {"gpu", "solo"}}})); }

  void sweep(Duration after = 10s) {
    state.now += after - 10s;
    state.wall_time += after;
    give_sweep([&](Sweep& swept) {
      for (const auto& [what, total] : totals) {
        sample(swept, what.first).totals.set(what.second, total);
      }
      for (const auto& [port, counter] : stuck) {
        sample(swept, port).saturated.add(counter);
      }
      for (const PortId port : unread) {
        sample(swept, port) = {};
      }
    });
  }

  health::Finding only(const health::CheckRequest& request = {}) const {
    const health::Findings findings = report(request).findings;
    EXPECT_EQ(findings.size(), 1) << (findings.empty() ? "" : findings.back().summary);
    return findings.at(0);
  }
  static health::CheckRequest with_threshold(std::string_view setting) {
    health::CheckRequest request{.skipped = {"counters"}};
    request.thresholds.set(setting);
    return request;
  }

  const PortId uplink = sketch.id("leaf0", 1);
  const std::vector<PortId> gpu = attach("gpu");
  const std::vector<PortId> gpu2 = attach("gpu2");
  const PortId solo = sketch.attach("solo mlx5_0", NodeKind::kAdapter, "leaf0");
  std::map<std::pair<PortId, Counter>, uint64_t> totals;
  std::vector<std::pair<PortId, Counter>> stuck;
  std::vector<PortId> unread;
};

TEST_F(FaultyLinks, ABadCableIsOneWarningForAnHourAndThenANoteForADay) {
  run_job();
  for (int flap = 0; flap < 4; ++flap) {
    drop(gpu[0]);
    count(far(gpu[0]), kSymbolError, 120);
    sweep(45s);
  }
  sweep(7min);
  EXPECT_EQ(only().summary,
            "The link from leaf0 port 5 to gpu mlx5_0 port 1 went down 4 times and has errors. "
            "LinkDownedCounter rose "
            "by 4 and SymbolErrorCounter by 480 in the last 10 minutes on leaf0 port 5; LinkDownedCounter "
            "rose by 4 on "
            "gpu mlx5_0 port 1. The last drop or error came 7 minutes ago. Jobs there: 812.");
  EXPECT_EQ(only().last_error_age_seconds, 420);

  give("jobs", JobTable({}));
  sweep(53min);
  EXPECT_EQ(only().severity, Severity::kWarning);
  EXPECT_TRUE(only().summary.ends_with("It dropped under job 812, now ended."));
  count(gpu[0], kVl15Dropped, 1);
  sweep();
  EXPECT_EQ(only().severity, Severity::kNote);
  EXPECT_NE(only().summary.find("has been quiet since 1970-01-01 00:03 UTC"), std::string::npos);
  sweep(23h);
  EXPECT_EQ(kinds(), Kinds{});
}

TEST_F(FaultyLinks, TheWorstLinkComesFirst) {
  count(uplink, kXmitDiscards, 5000);
  count(gpu[0], kSymbolError, 30);
  drop(gpu2[1]);
  sweep();
  const health::Findings findings = report().findings;
  ASSERT_EQ(findings.size(), 3);
  EXPECT_EQ(findings[0].peer_host, "gpu2");
  EXPECT_EQ(findings[1].host, "gpu");
}

TEST_F(FaultyLinks, ALinkThatIsDownHasErrorsOnlyIfMoreThanItsDropRose) {
  const Topology before = sketch.topology();
  const PortId port = far(solo);
  run_job();
  count(port, kLinkDowned, 1);
  count(port, kXmitDiscards, 9);
  sketch.unlink(solo);
  give_topology(sketch.after(before));
  sweep();
  EXPECT_EQ(only().faults, Kinds{"down"});

  count(port, kSymbolError, 50);
  sweep();
  EXPECT_EQ(only().kind, "link_down");
  EXPECT_EQ(only().faults, (Kinds{"down", "errors"}));
  EXPECT_NE(only().summary.find("SymbolErrorCounter by 50"), std::string::npos);
}

TEST_F(FaultyLinks, DiscardsAtALinkThatIsDownAreNoErrorsEvenIfItsDropWasNotCounted) {
  const Topology before = sketch.topology();
  count(far(solo), kXmitDiscards, 3);
  sketch.unlink(solo);
  give_topology(sketch.after(before));
  sweep();
  EXPECT_EQ(only().faults, Kinds{"down"});
}

TEST_F(FaultyLinks, ARebootIsOneNoteEvenWithErrorsAndABootThatResetsOneLink) {
  count(far(gpu[0]), kSymbolError, 900);
  count(far(gpu[0]), kXmitDiscards, 20);
  reboot({gpu[0]});
  reboot({gpu[1]});
  sweep(4min);
  reboot({gpu[0]});
  EXPECT_EQ(only().summary, "The 2 links of gpu went down together 4 minutes ago, as at a reboot.");
  EXPECT_EQ(only().severity, Severity::kNote);
  sweep(61min);
  EXPECT_EQ(kinds(), Kinds{});
}

TEST_F(FaultyLinks, ARebootExcusesNoDropBeforeItNorOneUnderAJobAfterIt) {
  drop(gpu2[0]);
  sweep();
  sweep(5min);
  sweep();
  reboot(gpu2);
  reboot(gpu);
  run_job();
  drop(gpu[1]);
  sweep();
  const health::Findings findings = report().findings;
  ASSERT_EQ(kinds(), (Kinds{"errors_rising", "errors_rising", "node_restarted", "node_restarted"}));
  EXPECT_EQ((std::set{findings[0].peer_name, findings[1].peer_name}),
            (std::set<std::string>{"gpu mlx5_1", "gpu2 mlx5_0"}));
}

TEST_F(FaultyLinks, AllLinksDroppingUnderAJobIsAWarningUnlessTheHostRebooted) {
  run_job();
  reboot(gpu);
  EXPECT_EQ(only().severity, Severity::kNote);
  sweep(2h);
  drop(gpu[0]);
  drop(gpu[1]);
  sweep();
  EXPECT_EQ(only().severity, Severity::kWarning);
  EXPECT_TRUE(only().summary.ends_with("under job 812, and its adapters show no reboot."));
}

TEST_F(FaultyLinks, AHostThatKeepsRebootingIsOneWarning) {
  for (int boot = 0; boot < 4; ++boot) {
    reboot(gpu);
  }
  EXPECT_EQ(only().kind, "node_restarted");
  EXPECT_EQ(only().severity, Severity::kWarning);
}

TEST_F(FaultyLinks, AHostsOnlyLinkMayHaveRebootedUnlessAJobRan) {
  reboot({solo});
  EXPECT_EQ(only().severity, Severity::kNote);
  sweep(2h);
  run_job();
  reboot({solo});
  EXPECT_EQ(only().severity, Severity::kWarning);
}

TEST_F(FaultyLinks, AnAdapterThatWasNotReadStillShowsWhetherItsHostRebooted) {
  const auto outage = [&](const auto& meanwhile) {
    unread = {solo};
    reboot({solo});
    meanwhile();
    unread.clear();
    sweep();
  };
  count(solo, kRcvData, 1000);
  sweep();
  outage([&] { count(solo, kLinkDowned, 1); });
  EXPECT_EQ(only().severity, Severity::kWarning);
  sweep(25h);
  run_job();
  outage([&] { totals[{solo, kRcvData}] = 0; });
  EXPECT_EQ(only().kind, "node_restarted");
}

TEST_F(FaultyLinks, ASwitchThatRestartsIsOneWarning) {
  for (int port = 1; port <= 7; ++port) {
    count(far(sketch.id("leaf0", port)), kLinkDowned, 1);
  }
  sweep();
  EXPECT_EQ(only().summary, "The 7 links of switch leaf0 went down together 0 seconds ago, as at a reboot.");
  EXPECT_EQ(only().severity, Severity::kWarning);
}

TEST_F(FaultyLinks, ALinkKeepsOnlyItsLatestSpells) {
  for (int spell = 0; spell < 30; ++spell) {
    count(uplink, kSymbolError, 1);
    sweep(20min);
  }
  EXPECT_NE(only().summary.find("rose by 10 in the last 4 hours"), std::string::npos) << only().summary;
}

class OldTotals : public FaultyLinks {
 protected:
  void start_anew() {
    history = {};
    sweep();
    sweep();
  }
};

TEST_F(OldTotals, ThoseThatStandOutAreOneNoteAndAStuckOneIsALowerBound) {
  count(uplink, kSymbolError, 65535);
  stuck = {{uplink, kSymbolError}};
  count(uplink, kLinkDowned, 200);
  count(far(uplink), kLinkDowned, 200);
  count(solo, kSymbolError, 999);
  for (const PortId adapter : gpu) {
    count(far(adapter), kLinkDowned, 90);
  }
  start_anew();
  EXPECT_EQ(
      only({.skipped = {"counters"}}).summary,
      "The link from leaf0 port 1 to spine0 port 1 has counted unusually many errors. Totals that stand out: "
      "LinkDownedCounter is 200 and SymbolErrorCounter is at least 65,535 on leaf0 port 1; LinkDownedCounter "
      "is "
      "200 on spine0 port 1.");
  EXPECT_EQ(report({.skipped = {"counters"}}).status, Severity::kNote);
}

TEST_F(OldTotals, OnlyATotalAboveItsThresholdWarnsAndAStuckOneBelowItIsUnknown) {
  count(solo, kLocalLinkIntegrityErrors, 15);
  start_anew();
  EXPECT_EQ(report(with_threshold("all=15")).findings.size(), 0);
  EXPECT_EQ(only(with_threshold("all=14")).kind, "totals_over_threshold");
  EXPECT_EQ(only(with_threshold("all=14")).host, "solo");

  stuck = {{solo, kLocalLinkIntegrityErrors}};
  sweep();
  EXPECT_EQ(report(with_threshold("all=15")).status, Severity::kUnknown);
}

TEST_F(OldTotals, ThresholdsThatNothingJudgesAreNotOk) {
  health::CheckRequest request = with_threshold("all=0");
  state.collectors.pop_back();
  EXPECT_EQ(report(request).status, Severity::kUnknown);
  request.skipped = {"errors"};
  EXPECT_THROW(report(request), Error);
}

}  // namespace
}  // namespace ibscope::test
