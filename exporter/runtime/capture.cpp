#include "exporter/runtime/capture.h"

#include <fmt/core.h>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/model/job_table.h"
#include "support/error.h"

namespace ibscope::runtime {
namespace {

using collectors::CollectorSpec;

bool follows_each_sweep(const CollectorSpec& spec) {
  return spec.schedule.trigger == collectors::Trigger::kInput;
}

bool comes_before_sweeps(const CollectorSpec& spec) {
  return !spec.needs && spec.name != "topology" && spec.name != "sysfs";
}

bool reads_slowly(const CollectorSpec& spec) {
  return spec.needs && spec.name != "perf" && !follows_each_sweep(spec);
}

const CollectorSetup* setup_of(const Options& options, std::string_view name) {
  const auto found = std::find_if(options.collectors.begin(), options.collectors.end(),
                                  [&](const CollectorSetup& setup) { return setup.spec.name == name; });
  return found == options.collectors.end() ? nullptr : &*found;
}

const Options& require_capturable(const Options& options) {
  if (!options.topology_file.empty()) {
    throw Error("a capture needs a walk of the fabric, and so cannot be taken with --topology.file");
  }
  if (setup_of(options, "perf") == nullptr) {
    throw Error("a capture needs the perf collector, which is off");
  }
  if (const CollectorSetup* routes = setup_of(options, "routes");
      routes != nullptr && routes->spec.implied()) {
    throw Error(
        "a capture holds only what devices answer: give --collector.routes, or send the dump beside it");
  }
  return options;
}

}  // namespace

Capture::Capture(const Options& options, Hardware& hardware, Clock& clock)
    : options_(require_capturable(options)),
      clock_(clock),
      recorder_(clock),
      exporter_(options, hardware, clock, &recorder_) {}

void Capture::run(const std::string& collector) {
  recorder_.begin_run(collector);
  exporter_.run_now(collector);
}

void Capture::run_all(bool (*is_chosen)(const CollectorSpec&),
                      const std::function<void(const std::string&)>& show) {
  for (const CollectorSetup& setup : options_.collectors) {
    if (is_chosen(setup.spec)) {
      if (!follows_each_sweep(setup.spec)) {
        show(setup.spec.activity.empty() ? "Running the collector " + setup.spec.name : setup.spec.activity);
      }
      run(setup.spec.name);
    }
  }
}

Recording Capture::take(unsigned sweeps, const std::function<void(const std::string&)>& show) {
  show("Walking the fabric");
  run("topology");
  if (const health::FabricState state = exporter_.state(false); !state.results.find<AnalysedTopology>()) {
    throw Error("there is nothing to capture: " + state.why_missing("topology"));
  }
  const LocalPort own_port = exporter_.own_ports().gsi;
  run_all(comes_before_sweeps, show);
  for (unsigned sweep = 1; sweep <= sweeps; ++sweep) {
    show(fmt::format("Reading the counters, sweep {} of {}", sweep, sweeps));
    const TimePoint next = clock_.now() + setup_of(options_, "perf")->spec.schedule.interval;
    run("perf");
    run_all(follows_each_sweep, show);
    // They build on a sweep, and the diagnoses of the later sweeps on them.
    if (sweep == 1) {
      run_all(reads_slowly, show);
    }
    if (sweep < sweeps) {
      clock_.sleep_until(next, {});
    }
  }
  Recording recording = std::move(recorder_).finish(own_port, options_.mad.p_key);
  add_results(recording);
  return recording;
}

// Names and jobs come from files and from the scheduler, and not from devices.
void Capture::add_results(Recording& recording) {
  const health::FabricState state = exporter_.state(false);
  recording.fabric_name = options_.fabric_name;
  for (const Node& node : state.results.find<AnalysedTopology>()->topology->nodes()) {
    if (node.name != node.description) {
      recording.names[node.guid] = node.name;
    }
  }
  if (const auto table = state.results.find<JobTable>()) {
    for (const Job& job : table->jobs()) {
      recording.jobs.emplace_back(JobCopy::without_hosts(job))
          .hosts.assign(job.hosts.begin(), job.hosts.end());
    }
  } else if (std::erase_if(recording.runs, [](const RecordedRun& run) { return run.collector == "jobs"; }) >
             0) {
    // The failure's own words may name hosts and users.
    recording.gaps["jobs"] = "the jobs could not be listed when the capture was taken";
  }
}

}  // namespace ibscope::runtime
