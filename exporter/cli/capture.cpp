#include "exporter/runtime/capture.h"

#include <fmt/format.h>

#include "exporter/cli/commands.h"
#include "exporter/cli/events.h"
#include "exporter/cli/screen.h"
#include "exporter/cli/source_flags.h"
#include "exporter/runtime/exit_guard.h"
#include "exporter/runtime/from_file.h"
#include "fabric/formats/capture_file.h"
#include "fabric/recording/anonymise.h"
#include "metrics/deflate.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"
#include "support/words.h"

namespace ibscope::cli {
namespace {

constexpr std::string_view kCaptureIntroduction =
    R"(ibscope capture saves the fabric as it is now in one file, which --from reads on any machine.

Usage:
  ibscope capture --output=before.ibcap
  ibscope capture --output=ticket.ibcap --anonymise --collector.routes --collector.cables
  ibscope capture --output=safe.ibcap --anonymise --from=before.ibcap
  ibscope check --from=before.ibcap

The file has the topology, some sweeps, and what the other collectors that are on have read. It never
holds a key.
)";

class CaptureCommand {
 public:
  int run(const std::vector<std::string>& arguments) {
    const runtime::FlagGroup own{
        "The capture",
        {text_flag("output", "FILE", output_, "Where to write it"),
         switch_flag("anonymise", anonymise_, "Replace names, GUIDs, serial numbers, users and jobs"),
         number_flag("sweeps", sweeps_, 2, 100, "How often to read the counters, --interval apart")}};
    if (const std::optional<std::string> help = flags_.parse(arguments, own)) {
      print(std::string(kCaptureIntroduction) + *help);
      return EXIT_SUCCESS;
    }
    if (output_.empty()) {
      throw Error("expected --output=FILE");
    }
    if (!flags_.url.empty() || flags_.local_only) {
      throw Error("a capture reads the whole fabric itself, so --url and --local-only cannot be used");
    }
    AtomicFile file(output_, AtomicFile::Kind::kOutput);
    file.check_writable();
    const Events events(false, EXIT_FAILURE);
    std::optional<runtime::ExitAtOnceOnSignal> interruptible(std::in_place);
    Recording recording = read(arguments);
    if (anonymise_) {
      anonymise(recording, HostRule(host_pattern(arguments)));
    } else if (host_pattern(arguments) != HostRule::kDefaultPattern) {
      log::warn("the file does not keep --collector.topology.host-pattern: give it again with --from");
    }
    interruptible.reset();
    write(recording, file);
    print(summary(recording));
    return EXIT_SUCCESS;
  }

 private:
  Recording read(const std::vector<std::string>& arguments) const {
    const runtime::Options options = flags_.exporter_options({});
    runtime::log_warnings(options.warnings);
    if (options.recording) {
      require_only_flags_for_a_copy(arguments);
      return *options.recording;
    }
    log::set_level(options.log_level);
    runtime::Capture capture(options, real_hardware(), system_clock());
    Recording recording;
    {
      ProgressLine progress;
      recording = capture.take(sweeps_, [&](const std::string& stage) { progress.show(stage); });
    }
    log::set_level(std::min(options.log_level, log::Level::kWarn));
    for (const health::CollectorStatus& status : capture.exporter().statuses()) {
      if (!status.failure.empty()) {
        log::warn("the collector {} failed: {}", status.name, status.failure);
      }
    }
    recording.flags = {fmt::format("--collector.perf.interval={}ms",
                                   std::chrono::ceil<std::chrono::milliseconds>(flags_.interval).count())};
    for (std::string& flag : runtime::flags_to_record(arguments)) {
      recording.flags.push_back(std::move(flag));
    }
    return recording;
  }

  // A copy is not read anew, so a flag for reading would be passed over in silence.
  void require_only_flags_for_a_copy(const std::vector<std::string>& arguments) const {
    for (const std::string& argument : arguments) {
      const std::string name = argument.substr(0, argument.find('='));
      if (name.starts_with("--") && name != "--from" && name != "--output" && name != "--anonymise" &&
          name != "--log.level" && !(anonymise_ && name == "--collector.topology.host-pattern")) {
        throw Error(name + " cannot be used with --from: the file is copied as it is");
      }
    }
  }

  static std::string host_pattern(const std::vector<std::string>& arguments) {
    std::string pattern(HostRule::kDefaultPattern);
    runtime::apply_known_arguments(arguments,
                                   {text_flag("collector.topology.host-pattern", "REGEX", pattern, "")});
    return pattern;
  }

  static void write(const Recording& recording, AtomicFile& file) {
    const metrics::Sink sink = [&](std::string_view bytes) {
      file.write(bytes);
      return true;
    };
    metrics::GzipWriter gzip(sink);
    write_capture(recording, [&](std::string_view piece) {
      gzip.add(metrics::deflate_text([&](const metrics::Sink& text) { text(piece); }));
    });
    gzip.finish();
    file.commit();
  }

  std::string summary(const Recording& recording) const {
    std::vector<std::string> collectors;
    size_t sweeps = 0;
    for (const RecordedRun& run : recording.runs) {
      sweeps += run.collector == "perf" ? 1 : 0;
      if (std::find(collectors.begin(), collectors.end(), run.collector) == collectors.end()) {
        collectors.push_back(run.collector);
      }
    }
    return printable(fmt::format("Wrote {}{}: {} and {}, from the collectors {}.", output_,
                                 recording.origin.anonymised ? ", anonymised" : "",
                                 count_of(recording.walk.nodes.size(), "node"), count_of(sweeps, "sweep"),
                                 all_of_them(collectors))) +
           '\n';
  }

  SourceFlags flags_{std::chrono::seconds(1), {"url", "local-only"}};
  std::string output_;
  bool anonymise_ = false;
  unsigned sweeps_ = 3;
};

}  // namespace

int run_capture(const std::vector<std::string>& arguments) {
  return CaptureCommand().run(arguments);
}

}  // namespace ibscope::cli
