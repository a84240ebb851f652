#include <unistd.h>

#include <algorithm>

#include "collectors/routes/collector.h"
#include "exporter/api/path_ends.h"
#include "exporter/cli/commands.h"
#include "exporter/cli/events.h"
#include "exporter/cli/path_text.h"
#include "exporter/cli/screen.h"
#include "exporter/cli/source_flags.h"
#include "exporter/runtime/exit_guard.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace ibscope::cli {
namespace {

constexpr std::string_view kPathIntroduction =
    R"(ibscope path shows each hop from one end to another, with its load, stall and errors.

Usage:
  ibscope path node07 node12        From each port of one host to each port of another
  ibscope path "node07 mlx5_1" 57   An end may also be a node's name, a GUID or a LID
  ibscope path A B --url=HOST:9315  Ask an exporter that runs with --collector.routes

It asks only the switches on the way for their routes, or takes them from --collector.routes.file.
It exits with 0 if every path arrives, 2 if one does not or cannot be followed, and 1 for an error.
)";

constexpr int kPathDoesNotArrive = 2;
constexpr unsigned kSweepsForRates = 2;

class PathCommand {
 public:
  int run(const std::vector<std::string>& arguments) {
    if (const std::optional<std::string> help =
            flags_.parse(arguments, {"The answer", {switch_flag("json", json_, "Print JSON")}}, &ends_)) {
      print(std::string(kPathIntroduction) + *help);
      return EXIT_SUCCESS;
    }
    if (ends_.size() != 2 || trim(ends_[0]).empty() || trim(ends_[1]).empty()) {
      throw Error("expected two ends, as in ibscope path node07 node12; quote a name that has spaces");
    }
    if (flags_.local_only) {
      throw Error("--local-only cannot be used here: a path takes the whole fabric");
    }
    if (!flags_.url.empty() && flags_.was_given("interval")) {
      log::warn("--interval is ignored with --url: the exporter sweeps on its own schedule");
    }
    try {
      return ask_and_show();
    } catch (const Interrupted&) {
      return EXIT_FAILURE;
    }
  }

 private:
  void read_only_these_paths() {
    for (collectors::CollectorSpec& spec : flags_.specs) {
      if (spec.name == "routes") {
        spec = collectors::routes_collector([from = ends_[0], to = ends_[1]](const AnalysedTopology& fabric) {
          return api::find_path_ends(fabric, from, to);
        });
      }
    }
  }

  int ask_and_show() {
    read_only_these_paths();
    Events events(false, EXIT_FAILURE);
    std::optional<runtime::ExitAtOnceOnSignal> loading(std::in_place);
    const std::unique_ptr<Source> source = flags_.open(
        {"--collector.disable-defaults", "--collector.topology", "--collector.perf", "--collector.routes"},
        kSweepsForRates);
    loading.reset();
    Asker asker(*source, events);
    {
      ProgressLine progress;
      asker.warm_up(flags_.timeout, [&](const std::string& stage) { progress.show(stage); });
    }
    const ApiResponse reply = asker.get("/api/v1/path", {{"from", ends_[0]}, {"to", ends_[1]}});
    const PathList list = read_paths(reply);
    const size_t width = isatty(STDOUT_FILENO) == 1 ? window_size().columns : kAnyWidth;
    print(json_ ? printable(trim(reply.body)) + '\n' : join_lines(draw_paths(list, width), wants_colour()));
    const bool all_arrive = std::all_of(list.paths.begin(), list.paths.end(),
                                        [](const PathLines& path) { return path.problem.empty(); });
    const int status = all_arrive ? EXIT_SUCCESS : kPathDoesNotArrive;
    runtime::exit_soon_regardless(status);
    return status;
  }

  SourceFlags flags_{std::chrono::seconds(1), {"local-only"}};
  std::vector<std::string> ends_;
  bool json_ = false;
};

}  // namespace

int run_path(const std::vector<std::string>& arguments) {
  return PathCommand().run(arguments);
}

}  // namespace ibscope::cli
