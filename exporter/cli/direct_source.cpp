#include <fmt/core.h>

#include <algorithm>

#include "exporter/cli/source.h"
#include "exporter/runtime/exporter.h"

namespace ibscope::cli {
namespace {

class DirectSource final : public Source {
 public:
  DirectSource(const Options& options, WarmUp warm_up)
      : exporter_(options, real_hardware(), system_clock()), warm_up_(warm_up) {
    exporter_.start();
  }
  ~DirectSource() override { exporter_.stop(); }

  std::string progress() const override { return describe_progress(exporter_.statuses(), warm_up_); }

  ApiResponse get(const std::string& path, const NamedValues& query,
                  const std::stop_token& /*stop*/) override {
    const HttpResponse response = exporter_.answer({.path = path, .query = query});
    ApiResponse reply{response.status, {}};
    response.stream([&](std::string_view piece) {
      reply.body += piece;
      return true;
    });
    return reply;
  }

 private:
  Exporter exporter_;
  const WarmUp warm_up_;
};

}  // namespace

std::unique_ptr<Source> direct_source(const Options& options, WarmUp warm_up) {
  return std::make_unique<DirectSource>(options, warm_up);
}

std::string describe_progress(const std::vector<CollectorStatus>& statuses, WarmUp warm_up) {
  const auto short_of = [&](std::string_view name, uint64_t runs) -> const CollectorStatus* {
    const auto found = std::find_if(statuses.begin(), statuses.end(), [&](const CollectorStatus& status) {
      return status.name == name && status.runs < runs && status.failure.empty();
    });
    return found == statuses.end() ? nullptr : &*found;
  };
  if (short_of("topology", 1) != nullptr) {
    return "Walking the fabric";
  }
  if (const CollectorStatus* perf = short_of("perf", warm_up.sweeps)) {
    return fmt::format("Reading the counters, sweep {} of {}", perf->runs + 1, warm_up.sweeps);
  }
  if (short_of("congestion", warm_up.sweeps) != nullptr) {
    return "Looking for congestion";
  }
  // Its second reading is made when we ask.
  if (const CollectorStatus* sysfs = short_of("sysfs", 2);
      sysfs != nullptr && sysfs->age < warm_up.interval) {
    return "Reading this host's ports";
  }
  for (const auto& [name, words] : {std::pair{"sm", "Asking the subnet managers"},
                                    {"qos", "Reading the QoS settings"},
                                    {"jobs", "Listing the jobs"}}) {
    if (short_of(name, 1) != nullptr) {
      return words;
    }
  }
  return {};
}

}  // namespace ibscope::cli
