#include "collectors/routes/collector.h"

#include <sys/stat.h>

#include "collectors/common/scan_outcome.h"
#include "collectors/routes/metrics.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/routes/dump_fit.h"
#include "fabric/routes/table_reader.h"
#include "support/file.h"
#include "support/memory.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

Collected with_metrics(const std::shared_ptr<const FabricRoutes>& routes, std::string failure = {}) {
  return {.snapshot = routes_metrics(*routes), .results = ResultSet(routes), .failure = std::move(failure)};
}

void add_audit(FabricRoutes& routes) {
  routes.audit = audit_routes(*routes.fabric->topology, routes.fabric->analysis.tiers, routes.tables);
}

class DumpedRoutesCollector final : public Collector {
 public:
  DumpedRoutesCollector(Context& context, std::string path, bool audits)
      : context_(context), path_(std::move(path)), audits_(audits) {
    load_if_changed();
  }

  Collected collect(const Inputs& inputs, const Deadline& /*deadline*/) override {
    load_if_changed();
    FabricRoutes routes{.fabric = inputs.get<AnalysedTopology>(), .from_dump = true};
    FittedDump fitted = fit_dump(dump_, *routes.fabric->topology, path_);
    routes.tables = std::move(fitted.tables);
    routes.dump_mismatch = std::move(fitted.mismatch);
    routes.time = modified_;
    if (audits_) {
      add_audit(routes);
    }
    return with_metrics(std::make_shared<const FabricRoutes>(std::move(routes)));
  }

  std::vector<std::string> reload() override {
    context_.request_run("routes");
    return {};
  }

 private:
  void load_if_changed() {
    struct stat status {};
    if (stat(path_.c_str(), &status) != 0) {
      throw_file_error(path_, "open");
    }
    const WallTime modified{std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec)};
    // A pipe cannot be read again.
    if (!size_ || (S_ISREG(status.st_mode) && (modified != modified_ || status.st_size != size_))) {
      dump_ = load_route_dump(path_);
      modified_ = modified;
      size_ = status.st_size;
      return_free_memory();
    }
  }

  Context& context_;
  const std::string path_;
  const bool audits_;
  RouteDump dump_;
  WallTime modified_;
  std::optional<off_t> size_;
};

class LiveRoutesCollector final : public Collector {
 public:
  LiveRoutesCollector(Context& context, ChoosePaths only)
      : context_(context), only_(std::move(only)), scan_(context.clock, 15min) {
    if (!context.fabric.settings().allow_smps) {
      throw Error("no SMP is sent with --topology.file, so routes must come from --collector.routes.file");
    }
  }

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    FabricRoutes routes{.fabric = inputs.get<AnalysedTopology>(), .time = context_.clock.wall_time()};
    const Topology& topology = *routes.fabric->topology;
    Engine& smp = context_.fabric.engines(context_.fabric.own_ports()).smp;
    TableReader reader({topology, smp, context_.clock, deadline, probes_, last_ ? &last_->tables : nullptr});
    BackgroundScan::Result result;
    if (only_) {
      result.finished = reader.read_along(only_(*routes.fabric));
      routes.tables = reader.take_result();
    } else {
      const std::shared_ptr<const AnalysedSweep> swept = inputs.find<AnalysedSweep>();
      reader.want_all_blocks();
      result = scan_.run({topology, swept ? swept->sweep.get() : nullptr, &smp, deadline}, reader);
      routes.tables = reader.take_result();
      add_audit(routes);
      read_again_if_newly_broken(routes);
    }
    last_ = std::make_shared<const FabricRoutes>(std::move(routes));
    std::string failure = conclude(result, "routes", context_);
    if (failure.empty() && last_->tables.by_switch.empty() && last_->audit && !last_->audit->unread.empty()) {
      failure = "no switch's forwarding table could be read";
    }
    return with_metrics(last_, std::move(failure));
  }

 private:
  // Tables that are read while the subnet manager rewrites them do not fit together.
  void read_again_if_newly_broken(const FabricRoutes& routes) {
    const bool broken = routes.audit && !(routes.audit->loops.empty() && routes.audit->unreachable.empty());
    // Unchanged tables are shared, so their addresses are equal.
    if (broken && (!last_ || last_->tables.by_switch != routes.tables.by_switch)) {
      context_.request_run("routes");
    }
  }

  Context& context_;
  const ChoosePaths only_;
  BackgroundScan scan_;
  AdaptiveRoutingProbes probes_;
  std::shared_ptr<const FabricRoutes> last_;
};

}  // namespace

CollectorSpec routes_collector(const ChoosePaths& only) {
  const auto file = std::make_shared<std::string>();
  return {.name = "routes",
          .summary = "Forwarding tables: paths, unreachable destinations, loops and uneven uplinks",
          .activity = "Reading the forwarding tables",
          .on_by_default = false,
          .needs = latest<AnalysedTopology>(),
          .uses = {current<AnalysedSweep>()},
          .gives = {typeid(FabricRoutes)},
          .schedule = {.interval = 10min, .timeout = 8min, .max_time_share = 0.1, .early_on_new_input = true},
          .flags = {text_flag(
              "collector.routes.file", "FILE", *file,
              "Take the tables from this dump, and send no SMP for them; turns the collector on")},
          .implied = [file] { return !file->empty(); },
          .create = [file, only](Context& context) -> std::unique_ptr<Collector> {
            if (file->empty()) {
              return std::make_unique<LiveRoutesCollector>(context, only);
            }
            return std::make_unique<DumpedRoutesCollector>(context, *file, !only);
          }};
}

}  // namespace ibscope::collectors
