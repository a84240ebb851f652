#include "exporter/runtime/ignored_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

namespace ibscope::runtime {
namespace {

// Says why a flag has no effect with these options, in words that follow "is ignored", or "" if it has one.
class FlagJudge {
 public:
  FlagJudge(const Arguments& arguments, const Options& options) : arguments_(arguments), options_(options) {}

  std::string reason(std::string_view flag) const {
    if (const std::string_view mode = mode_reason(flag); !mode.empty()) {
      return std::string(mode);
    }
    if (flag == "fabric.name") {
      return {};
    }
    if (flag.starts_with("fabric.") || is_one_of(flag, {"topology.file", "topology.walker"})) {
      return way_in_reason(flag);
    }
    if ((flag == "wait-tick.switch-bytes" && !runs("perf")) ||
        (flag == "wait-tick.adapter-bytes" && !runs("perf") && !runs("sysfs"))) {
      return options_.local_only && flag == "wait-tick.switch-bytes" ? "with --local-only"
                                                                     : "while the perf collector is off";
    }
    if (flag == "collector.topology.forget-after" && !options_.topology_file.empty()) {
      return "with --topology.file";
    }
    if (flag == "collector.perf.reset-budget" && !options_.mad.allow_clears) {
      return "without --collector.perf.reset-saturating";
    }
    if (flag == "collector.jobs.squeue" && arguments_.has("collector.jobs.file")) {
      return "with --collector.jobs.file";
    }
    if (flag == "metrics.profile" && (!options_.serves_metrics || options_.local_only)) {
      return "where the fabric's metrics are not served";
    }
    if (is_one_of(flag, {"collector.perf.drop", "collector.congestion.max-roots",
                         "collector.congestion.max-victims"}) &&
        (!options_.serves_metrics ||
         !is_served(flag.starts_with("collector.perf.") ? "perf" : "congestion"))) {
      return "where that collector's metrics are not served";
    }
    return {};
  }

 private:
  static bool is_one_of(std::string_view flag, std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), flag) != names.end();
  }

  bool any_collector(const auto& matches) const {
    return std::any_of(options_.collectors.begin(), options_.collectors.end(), matches);
  }
  bool runs(std::string_view name) const {
    return any_collector([&](const CollectorSetup& setup) { return setup.spec.name == name; });
  }
  bool is_served(std::string_view name) const {
    return any_collector(
        [&](const CollectorSetup& setup) { return setup.spec.name == name && setup.served; });
  }

  std::string_view mode_reason(std::string_view flag) const {
    const bool of_schedule = flag.ends_with(".interval") || flag.ends_with(".max-age");
    if (options_.once && (of_schedule || flag.starts_with("web."))) {
      return "with --once";
    }
    const bool of_way_in =
        (flag.starts_with("fabric.") && flag != "fabric.name") || flag == "topology.walker";
    return options_.recording && (of_schedule || of_way_in) ? "with --from" : "";
  }

  std::string way_in_reason(std::string_view flag) const {
    if (flag == "fabric.vendor-window" || (flag == "fabric.keys-dir" && options_.mad.allow_vendor_mads)) {
      return options_.mad.allow_vendor_mads ? "" : "while the devices, phy and cables collectors are off";
    }
    const bool for_smps =
        is_one_of(flag, {"fabric.mkey-file", "fabric.keys-dir", "fabric.smp-window", "topology.walker"});
    // The sysfs collector sends PerfMgt MADs too, but to each of this host's ports through that port.
    if (runs("sysfs") && !for_smps && !is_one_of(flag, {"fabric.ca", "fabric.port", "topology.file"})) {
      return {};
    }
    if (options_.local_only) {
      return "with --local-only";
    }
    if (!runs("topology")) {
      return "while no collector reads the fabric";
    }
    if (options_.topology_file.empty() || flag == "topology.file") {
      return {};
    }
    const bool sends_mads = any_collector([](const CollectorSetup& setup) {
      return setup.spec.reach != collectors::Reach::kThisHost && setup.spec.name != "topology";
    });
    return for_smps || !sends_mads ? "with --topology.file" : "";
  }

  const Arguments& arguments_;
  const Options& options_;
};

}  // namespace

std::vector<std::string> describe_ignored_flags(const Arguments& arguments, const Options& options,
                                                const std::map<std::string, std::string>& idle) {
  const FlagJudge judge(arguments, options);
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const std::string& flag : arguments.given) {
    const auto of_idle = idle.find(flag);
    if (const std::string reason = of_idle != idle.end() ? of_idle->second : judge.reason(flag);
        !reason.empty()) {
      by_reason[reason].push_back("--" + flag);
    }
  }
  std::vector<std::string> warnings;
  warnings.reserve(by_reason.size());
  for (const auto& [reason, flags] : by_reason) {
    warnings.push_back(
        fmt::format("{} {} ignored {}", fmt::join(flags, ", "), flags.size() == 1 ? "is" : "are", reason));
  }
  return warnings;
}

}  // namespace ibscope::runtime
