#include "exporter/runtime/exporter.h"

#include "exporter/api/api.h"
#include "metrics/process.h"
#include "support/memory.h"

namespace ibscope {
namespace {

constexpr metrics::Metric kStateWritten{"infiniband_exporter_state_write_success", metrics::Type::kGauge,
                                        "1 if the last write of the state file succeeded."};
constexpr std::chrono::seconds kTimeForClearsAfterOnce{2};

}  // namespace

Exporter::Exporter(const Options& options, Hardware& hardware, Clock& clock)
    : state_(options.state_file),
      fabric_(hardware, clock, instruments_, options.mad, options.port),
      context_{.settings = options.shared,
               .clock = clock,
               .fabric = fabric_,
               .state = state_,
               .request_run = [this](const std::string& name) { scheduler_.request_run(name); }},
      scheduler_(options.collectors, context_, registry_) {
  // The state file has been parsed.
  return_free_memory();
}

void Exporter::stop() {
  scheduler_.stop();
  fabric_.drain();
}

metrics::Parts Exporter::collect_once() {
  scheduler_.run_each_once(fabric_.settings().allow_clears ? kTimeForClearsAfterOnce : Duration::zero());
  return gather(collector_names(), {});
}

bool Exporter::is_ready() const {
  return scheduler_.has_been_attempted("topology") && scheduler_.has_been_attempted("perf");
}

metrics::Parts Exporter::scrape(const std::vector<std::string>& collectors) {
  scheduler_.refresh(collectors);
  metrics::Snapshot own;
  metrics::add_process_metrics(own);
  return gather(collectors, std::move(own));
}

HttpResponse Exporter::answer(const HttpRequest& request) {
  if (api::needs_local_ports(request, api::View(context_, statuses()).watches_fabric())) {
    scheduler_.refresh({"sysfs"});
  }
  return api::respond({context_, statuses()}, request);
}

metrics::Parts Exporter::gather(const std::vector<std::string>& collectors, metrics::Snapshot own) const {
  // The status first: a run that it counts has then been published.
  scheduler_.add_status(collectors, own);
  if (const std::optional<bool> written = state_.last_write_succeeded()) {
    own.add(kStateWritten, {}, *written);
  }
  metrics::Parts parts = registry_.gather(collectors, context_.clock.now());
  parts.push_back(
      std::make_shared<const metrics::CachedExposition>(metrics::to_text(own) + instruments_.text()));
  return parts;
}

}  // namespace ibscope
