// Stages random faults, and then withholds or ages random inputs of the checks.

#include <random>

#include "fabric/congestion/fabric_congestion.h"
#include "fabric/links/link_readings.h"
#include "fabric/model/job_table.h"
#include "fabric/qos/fabric_qos.h"
#include "fabric/sm/sm_report.h"
#include "fabric/sysfs/local_sweep.h"
#include "staged_state.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;
using health::Severity;

const std::map<std::string, std::type_index>& result_types() {
  static const std::map<std::string, std::type_index> kTypes{{"topology", typeid(AnalysedTopology)},
                                                             {"perf", typeid(AnalysedSweep)},
                                                             {"links", typeid(LinkReadings)},
                                                             {"congestion", typeid(FabricCongestion)},
                                                             {"qos", typeid(QosReading)},
                                                             {"sm", typeid(SmReport)},
                                                             {"jobs", typeid(JobTable)},
                                                             {"sysfs", typeid(sysfs::LocalSweep)}};
  return kTypes;
}

class RandomFaults : public StagedState {
 public:
  explicit RandomFaults(unsigned seed) : random_(seed) {
    stage_fabric();
    stage_host();
    request.scope = chance(0.2) ? health::Scope::kThisHost : health::Scope::kFabric;
    // With few checks left, no other check hides the one that fails to notice.
    const double skipping = chance(0.5) ? 0.7 : 0.1;
    for (const std::string_view name : health::check_names()) {
      if (chance(skipping)) {
        request.skipped.emplace_back(name);
      }
    }
  }
  void TestBody() override {}

  health::Report judge() const { return report(request); }

  void spoil_one_input() {
    health::CollectorStatus& status = state.collectors.at(random_() % state.collectors.size());
    const auto withhold = [&] { state.results.put(result_types().at(status.name), nullptr); };
    switch (random_() % 5) {
      case 0:  // It has not run yet.
        status = {.name = status.name};
        withhold();
        break;
      case 1:  // Its result has expired.
        status.fresh = false;
        status.age = 1h;
        withhold();
        break;
      case 2:  // It fails, and has withdrawn its result.
        status.failure = "it fails";
        withhold();
        break;
      case 3:  // It fails, and its last result stands.
        status.failure = "it fails";
        break;
      default:  // Time passes, within a generous max-age.
        status.age = status.age.value_or(0s) + 1h;
        state.now += 1h;
    }
  }

  health::CheckRequest request;

 private:
  bool chance(double probability) { return std::bernoulli_distribution(probability)(random_); }
  bool fault() { return chance(0.1); }

  void stage_fabric() {
    const PortId uplink = sketch.id("leaf0", 1);
    const PortId to_host = sketch.id("leaf0", 3);
    const Topology before = sketch.topology();
    if (fault()) {
      sketch.unlink(uplink);
    }
    give_topology(sketch.after(before));
    give("topology", LastWalk{state.now - (fault() ? 1h : 0h)});
    state.collectors.front().interval = 1min;
    const bool silent_switch = fault();
    const bool errors = fault();
    const bool stuck = fault();
    const bool unread = fault();
    for (const uint64_t count : {0U, 1U}) {
      give_sweep([&](Sweep& sweep) {
        sweep.reachable[sweep.topology->find_node(uplink.guid).value()] = !silent_switch;
        sample(sweep, to_host).totals.set(Counter::kSymbolError, errors ? count : 0);
        if (stuck) {
          sample(sweep, to_host).saturated.add(Counter::kXmitWait);
        }
        if (unread) {
          sample(sweep, sketch.id("leaf1", 3)) = {};
        }
      });
    }
    const auto swept = state.results.find<AnalysedSweep>();
    const std::shared_ptr<const Topology> topology = swept->fabric->topology;
    if (chance(0.5)) {
      give("links", LinkReadings{.confirmed = state.now});
    }
    FabricCongestion congestion{swept->fabric, swept->rates, {}};
    if (fault()) {
      congestion.roots.push_back(
          {.port = topology->find_port(to_host).value(), .cause = Cause::kSlowReceiver});
    }
    give("congestion", congestion);
    give("jobs", JobTable(std::vector<Job>{{.id = "812", .hosts = {"host"}}}));
    give("sm", SmReport{.managers = {}, .masters = fault() ? 0 : 1});
    if (fault()) {
      const auto qos = std::make_shared<FabricQos>();
      qos->profile_of_port.resize(topology->ports().size());
      give("qos", QosReading{topology, qos});
    }
  }

  void stage_host() {
    sysfs::LocalSweep local;
    local.has_baseline = true;
    sysfs::LocalSweep::Port& port = local.ports.emplace_back();
    port.device = "mlx5_0";
    port.state = chance(0.5) ? PortState::kInit : PortState::kActive;
    port.sample.totals.set(Counter::kXmitData, 0);
    give("sysfs", local);
  }

  std::mt19937 random_;
};

TEST(NoFalseOkProperty, WithholdingOrAgeingInputsNeverTurnsAReportIntoOk) {
  size_t ok_at_first = 0;
  std::set<std::string> sole_kinds;
  for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    RandomFaults staged(seed);
    health::Report before = staged.judge();
    ok_at_first += before.status == Severity::kNote ? 1 : 0;
    if (before.findings.size() == 1) {
      sole_kinds.insert(before.findings[0].kind);
    }
    for (int step = 0; step < 4; ++step) {
      staged.spoil_one_input();
      const health::Report after = staged.judge();
      EXPECT_FALSE(before.status != Severity::kNote && after.status == Severity::kNote)
          << "seed " << seed << ", step " << step << ": " << before.findings.at(0).summary;
      before = after;
    }
  }
  // The reports were not all bad anyway, and each check had a fault that only it could see.
  EXPECT_GT(ok_at_first, 300U);
  for (const char* kind : {"switch_unreachable", "errors_rising", "counter_stuck", "ports_unread",
                           "congestion_root", "no_master", "qos_unread"}) {
    EXPECT_TRUE(sole_kinds.contains(kind)) << kind;
  }
}

}  // namespace
}  // namespace ibscope::test
