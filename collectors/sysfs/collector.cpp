#include "collectors/sysfs/collector.h"

#include <regex.h>

#include "collectors/context.h"
#include "collectors/sysfs/metrics.h"
#include "fabric/sysfs/adapter_memory.h"
#include "fabric/sysfs/directory.h"
#include "fabric/sysfs/local_sweep.h"
#include "fabric/sysfs/stand_ins.h"
#include "support/error.h"
#include "support/log.h"

namespace ibscope::collectors {
namespace {

constexpr const char* kSysfsName = "sysfs";
constexpr std::string_view kUsualSysfsRoot = "/sys";
// The shares of a run's timeout by which the sysfs files and the MADs must be read. The time after the last
// is left for writing the state file.
constexpr double kFilesDoneBy = 0.6;
constexpr double kOneVirtualFunctionDoneBy = 0.75;
constexpr double kMadsDoneBy = 0.85;
constexpr double kSkippedFilesDoneBy = 0.95;

class DevicePattern {
 public:
  explicit DevicePattern(const std::string& pattern) {
    if (const int code = regcomp(&compiled_, pattern.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
      std::array<char, 128> reason{};
      regerror(code, &compiled_, reason.data(), reason.size());
      throw Error(fmt::format("expected a POSIX extended regular expression, such as ^mlx5_[01]$ ({})",
                              reason.data()));
    }
  }
  DevicePattern(const DevicePattern&) = delete;
  DevicePattern& operator=(const DevicePattern&) = delete;
  ~DevicePattern() { regfree(&compiled_); }

  bool matches(const std::string& name) const {
    return regexec(&compiled_, name.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

struct SysfsSettings {
  std::string root{kUsualSysfsRoot};
  std::shared_ptr<const DevicePattern> include;
  std::shared_ptr<const DevicePattern> exclude;
  PortExpectation expected;

  bool wants(const std::string& device) const {
    return (!include || include->matches(device)) && !(exclude && exclude->matches(device));
  }
};

Flag device_pattern_flag(std::string name, std::shared_ptr<const DevicePattern>& pattern, std::string help) {
  return {std::move(name), "REGEX", std::move(help), "", [&pattern](std::string_view text) {
            pattern = text.empty() ? nullptr : std::make_shared<const DevicePattern>(std::string(text));
          }};
}

Deadline share_of(const Deadline& deadline, TimePoint start, double share) {
  return {start + std::chrono::duration_cast<Duration>((deadline.time - start) * share), deadline.stop};
}

void log_new_failures(const sysfs::Device& device) {
  if (const std::vector<std::string>& failures = device.new_failures; !failures.empty()) {
    log::warn("leaving out what cannot be read: {}{}", failures.front(),
              failures.size() == 1 ? "" : fmt::format(", and {} more of its files", failures.size() - 1));
  }
}

std::string first_device_and_more(const std::vector<std::string>& names) {
  return sysfs::distinct_text(names.front()) +
         (names.size() == 1 ? "" : fmt::format(" and {} more", names.size() - 1));
}

// A virtual function that waits for its turn is no failure.
std::string failure_of(const sysfs::HostReading& host) {
  if (!host.own_failure.empty()) {
    return host.own_failure;
  }
  std::vector<std::string> unresponsive;
  std::vector<std::string> not_reached;
  for (const sysfs::UnreadDevice& device : host.unread) {
    if (!device.deferred) {
      unresponsive.push_back(device.name);
    } else if (!device.virtual_function) {
      not_reached.push_back(device.name);
    }
  }
  if (!unresponsive.empty()) {
    return fmt::format(
        "{} did not answer in time: look for firmware errors in the kernel's log, or raise "
        "--collector.sysfs.timeout",
        first_device_and_more(unresponsive));
  }
  return not_reached.empty() ? ""
                             : fmt::format("no time was left to read {}: raise --collector.sysfs.timeout",
                                           first_device_and_more(not_reached));
}

class SysfsCollector final : public Collector {
 public:
  SysfsCollector(Context& context, const SysfsSettings& settings)
      : context_(context),
        expected_(settings.expected),
        files_(
            settings.root, [settings](const std::string& device) { return settings.wants(device); },
            context.clock),
        mads_(context.fabric, context.clock),
        counts_(context.state.saved_counters(kSysfsName), context.ticks.adapter_bytes) {}

  Collected collect(const Inputs& /*inputs*/, const Deadline& deadline) override {
    const TimePoint start = context_.clock.now();
    const Deadline for_files = share_of(deadline, start, kFilesDoneBy);
    sysfs::HostReading host =
        files_.read(for_files, share_of(deadline, start, kOneVirtualFunctionDoneBy).time - for_files.time,
                    stand_ins_.files_to_skip(start));
    sysfs::MadReadings by_mad = mads_.read(host.devices, share_of(deadline, start, kMadsDoneBy), host.unread);
    files_.read_skipped(stand_ins_.fill_in(host.devices, by_mad),
                        share_of(deadline, start, kSkippedFilesDoneBy), host);

    Collected collected{.failure = failure_of(host)};
    const auto local = std::make_shared<sysfs::LocalSweep>();
    local->time = start;
    local->expected = expected_;
    local->unread = host.unread;
    add_host_metrics(host, collected.snapshot);
    for (sysfs::Device& device : host.devices) {
      log_new_failures(device);
      add_device_metrics(device, collected.snapshot);
      local->add(device);
      for (sysfs::DevicePort& port : device.ports) {
        const sysfs::MadCounters& answer = by_mad[{device.name, port.number}];
        stand_ins_.carry_over(device, port, answer);
        const sysfs::PortTotals totals = counts_.update(device, port, answer.wide_errors);
        stand_ins_.compare(device, port, answer, totals.on_wide, start);
        add_local_port_metrics(device, port, totals, collected.snapshot);
        local->add(device, port, totals, answer.wide_errors);
      }
    }
    context_.state.save(kSysfsName, counts_.to_save());
    local->compare_with(*previous_);
    memory_.update(*local);
    add_local_fault_metrics(*local, collected.snapshot);
    previous_ = local;
    collected.results.put(local);
    collected.raw_results.put(std::make_shared<const sysfs::HostReading>(std::move(host)));
    return collected;
  }

 private:
  Context& context_;
  const PortExpectation expected_;
  sysfs::HostReader files_;
  sysfs::MadReader mads_;
  sysfs::StandIns stand_ins_;
  sysfs::PortCounts counts_;
  sysfs::AdapterMemory memory_;
  std::shared_ptr<const sysfs::LocalSweep> previous_ = std::make_shared<const sysfs::LocalSweep>();
};

}  // namespace

CollectorSpec sysfs_collector() {
  using namespace std::chrono_literals;
  const auto settings = std::make_shared<SysfsSettings>();
  const auto create = [settings](Context& context) {
    if (const sysfs::Directory root(settings->root); !root && settings->root != kUsualSysfsRoot) {
      throw Error(fmt::format("--path.sysfs: {}: cannot open: {}", settings->root, errno_text(root.error())));
    }
    return std::make_unique<SysfsCollector>(context, *settings);
  };
  const std::vector<Flag> expectations = expectation_flags(settings->expected);
  return {
      .name = kSysfsName,
      .summary = "This host's adapters: counters, link state, identity and PCIe link",
      .reach = Reach::kThisHost,
      .gives = {typeid(sysfs::LocalSweep)},
      .schedule = {.trigger = Trigger::kScrape, .interval = 1s, .timeout = 2s},
      .flags = {text_flag("path.sysfs", "DIR", settings->root, "Where sysfs is mounted"),
                device_pattern_flag("collector.sysfs.device-include", settings->include,
                                    "Read only the devices whose names match"),
                device_pattern_flag("collector.sysfs.device-exclude", settings->exclude,
                                    "Leave out the devices whose names match"),
                expectations.at(0), expectations.at(1)},
      .create = create,
  };
}

}  // namespace ibscope::collectors
