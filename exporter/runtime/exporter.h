#pragma once

#include "exporter/http/message.h"
#include "exporter/runtime/instruments.h"
#include "exporter/runtime/options.h"
#include "exporter/runtime/scheduler.h"
#include "metrics/registry.h"

namespace ibscope::runtime {

// The collectors, and all that they stand on.
class Exporter {
 public:
  // Throws Error for a bad file or setting. Sends nothing yet.
  Exporter(const Options& options, Hardware& hardware, Clock& clock);

  void start() { scheduler_.start(); }
  void stop();
  // Reads the collectors' files again. A bad one leaves the old in force, and gives an error message.
  std::vector<std::string> reload() { return scheduler_.reload(); }

  // Instead of start(): runs each collector once, and gives the metrics without those of the process.
  metrics::Expositions collect_once();

  // Once the first walk and sweep have been attempted.
  bool is_ready() const;
  std::vector<std::string> collector_names() const { return scheduler_.served_names(); }
  // The metrics of these collectors, and the exporter's own.
  metrics::Expositions scrape(const std::vector<std::string>& collectors);

  Instruments& instruments() { return instruments_; }
  std::vector<health::CollectorStatus> statuses() const { return scheduler_.statuses(); }
  // This host's ports are read on demand: here, if they are asked for or the exporter watches no fabric.
  health::FabricState state(bool with_local_ports);
  // For a request under /api/.
  http::HttpResponse answer(const http::HttpRequest& request);

 private:
  metrics::Expositions gather(const std::vector<std::string>& collectors, std::string own) const;

  Instruments instruments_;
  StateFile state_file_;
  FabricAccess fabric_;
  collectors::Context context_;
  metrics::Registry registry_;
  Scheduler scheduler_;
};

}  // namespace ibscope::runtime
