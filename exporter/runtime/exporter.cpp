#include "exporter/runtime/exporter.h"

#include <algorithm>
#include "collectors/all.h"
#include "exporter/api/api.h"
#include "exporter/runtime/process_metrics.h"
#include "exporter/runtime/status_metrics.h"
#include "support/log.h"
#include "support/memory.h"

namespace ibscope::runtime {
namespace {

constexpr std::chrono::seconds kTimeForClearsAfterOnce{2};

}  // namespace

Exporter::Exporter(const Options& options, Hardware& hardware, Clock& clock, MadObserver* observer)
    : fabric_name_(options.fabric_name),
      recording_(options.recording),
      replay_(recording_ ? std::make_unique<Replay>(recording_) : nullptr),
      clock_(replay_ ? *replay_ : clock),
      state_file_(options.state_file),
      fabric_(replay_ ? *replay_ : hardware, clock_, observer != nullptr ? *observer : instruments_,
              options.mad, options.port),
      context_{.clock = clock_,
               .fabric = fabric_,
               .state = state_file_,
               .sources = choose_sources(options.topology_file, fabric_, clock_, state_file_),
               .ticks = options.ticks,
               .profile = options.profile,
               .request_run = [this](const std::string& name) { scheduler_.request_run(name); },
               .recording = recording_.get()},
      scheduler_(options.collectors, context_, registry_, options.compat) {
  if (replay_) {
    replay();
  }
  // Parsing the state file leaves much freed memory behind.
  return_free_memory();
}

void Exporter::replay() {
  log::info("{}", origin_words(recording_->origin));
  for (const RecordedRun& run : recording_->runs) {
    replay_->begin_run(run);
    scheduler_.run_now(run.collector);
    // A collector that reads a file of its own joins in as soon as it can.
    for (const health::CollectorStatus& status : statuses()) {
      if (run.collector == "topology" && !recording_->has_run_of(status.name)) {
        scheduler_.run_now(status.name);
      }
    }
  }
  for (const collectors::CollectorSpec& spec : collectors::all_collectors()) {
    if (!recording_->has_run_of(spec.name)) {
      gaps_[spec.name] = why_not_recorded(*recording_, spec.name);
    }
  }
}

void Exporter::start() {
  if (!replay_) {
    scheduler_.start();
  }
}

std::vector<std::string> Exporter::reload() {
  return replay_ ? std::vector<std::string>() : scheduler_.reload();
}

void Exporter::stop() {
  scheduler_.stop();
  fabric_.drain();
}

metrics::Expositions Exporter::collect_once() {
  if (!replay_) {
    scheduler_.run_each_once(fabric_.settings().allow_clears ? kTimeForClearsAfterOnce : Duration::zero());
  }
  return gather(collector_names(), {});
}

bool Exporter::is_ready() const {
  return scheduler_.has_been_attempted("topology") && scheduler_.has_been_attempted("perf");
}

metrics::Expositions Exporter::scrape(const std::vector<std::string>& collectors) {
  scheduler_.refresh(collectors);
  return gather(collectors, process_metrics());
}

health::FabricState Exporter::state(bool with_local_ports) {
  if (with_local_ports || !health::FabricState{.collectors = statuses()}.watches_fabric()) {
    scheduler_.refresh({"sysfs"});
  }
  // The statuses are read before the data, so that every run that they count has been published.
  health::FabricState state{context_.clock.now(), context_.clock.wall_time(), statuses(),
                            scheduler_.current_results(), fabric_name_};
  if (recording_) {
    state.origin = recording_->origin;
    state.gaps = gaps_;
  }
  state.results.put(fabric_.status().report());
  return state;
}

http::HttpResponse Exporter::answer(const http::HttpRequest& request) {
  return api::respond(state(api::asks_for_local_ports(request)), request);
}

metrics::Expositions Exporter::gather(const std::vector<std::string>& collectors, std::string own) const {
  // The statuses are read before the data, so that every run that they count has been published.
  std::vector<health::CollectorStatus> chosen = statuses();
  std::erase_if(chosen, [&](const health::CollectorStatus& status) {
    return std::find(collectors.begin(), collectors.end(), status.name) == collectors.end();
  });
  own += status_metrics(chosen, state_file_.last_write_succeeded(), fabric_.status().report().get());
  own += recording_ ? file_metrics(recording_->origin) : "";
  metrics::Expositions parts = registry_.gather(collectors, context_.clock.now());
  parts.push_back(std::make_shared<const metrics::CachedExposition>(own + instruments_.text()));
  return parts;
}

}  // namespace ibscope::runtime
