#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "collectors/jobs/host_list.h"
#include "exporter/cli/commands.h"
#include "exporter/cli/events.h"
#include "exporter/cli/job_text.h"
#include "exporter/cli/screen.h"
#include "exporter/cli/source_flags.h"
#include "exporter/postmortem/json.h"
#include "exporter/postmortem/read_history.h"
#include "fabric/model/job_table.h"
#include "support/date.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace ibscope::cli {
namespace {

constexpr std::string_view kJobIntroduction =
    R"(ibscope job says whether the fabric was to blame for a job, from what Prometheus has kept.

Usage:
  ibscope job 812 --prometheus=URL                     Find when and where the job ran, and judge it
  ibscope job 812 --start=3h --end=2h --prometheus=URL Only that part of its run
  ibscope job --hosts='gpu[01-16]' --prometheus=URL    Hosts, in place of a job
  ibscope job --start=8h --prometheus=URL              All hosts

A time is such as 2025-03-01T22:00, with or without a zone, Unix seconds, or 8h for that long ago.
It exits with 0 if nothing was wrong or InfiniBand was hardly used, 2 if the fabric held the job up
or a link failed, 3 if data is missing, and 1 for an error.
)";

constexpr ServerKind kPrometheusServer{
    .name = "Prometheus", .flag = "--prometheus", .port = "9090", .pasted_ending = "/graph"};

constexpr int kFabricWasToBlame = 2;
constexpr int kPostMortemLacksData = 3;
// Prometheus's usual retention.
constexpr std::chrono::days kUsualJobSearch{15};
constexpr std::chrono::hours kUsualRangeOfHosts{1};
constexpr std::chrono::days kLongestAskedRange{366};
constexpr size_t kLongestAskedName = 255;

postmortem::Time parse_asked_time(std::string_view text, postmortem::Time now, DateAlone alone) {
  // The years 2001 to 2100, so that a number without its unit is not taken for a time.
  constexpr uint64_t kEarliest = 1'000'000'000;
  constexpr uint64_t kLatest = 4'100'000'000;
  if (const uint64_t seconds = parse_unsigned(text.substr(0, text.find('.'))).value_or(0);
      seconds >= kEarliest && seconds <= kLatest &&
      text.find_first_not_of("0123456789.") == std::string_view::npos) {
    return postmortem::Time(std::chrono::seconds(seconds));
  }
  if (const std::optional<Duration> ago = text == "now" ? Duration::zero() : parse_duration(text)) {
    return now - std::chrono::floor<postmortem::Millis>(*ago);
  }
  if (const std::optional<WallTime> time = parse_date(std::string(text), "%Y-%m-%d", alone)) {
    return std::chrono::floor<postmortem::Millis>(*time);
  }
  throw Error("expected a time such as 2025-03-01T22:00, Unix seconds, or 8h for that long ago");
}

void require_plain_name(std::string_view name, std::string_view what) {
  if (name.empty() || name.size() > kLongestAskedName || printable(name) != name) {
    throw Error(fmt::format("{} must be printable, and 1 to {} bytes long", what, kLongestAskedName));
  }
}

class JobCommand {
 public:
  int run(const std::vector<std::string>& arguments) {
    const std::vector<runtime::FlagGroup> groups = flag_groups();

    const runtime::Arguments given = runtime::apply_known_arguments(arguments, runtime::flags_in(groups));
    if (help_) {
      print(std::string(kJobIntroduction) + runtime::describe_flags(groups));
      return EXIT_SUCCESS;
    }
    runtime::log_warnings(given.warnings);
    take_job(given.unknown);
    settle_range();
    if (url_.empty()) {
      throw Error("expected --prometheus=URL, as in --prometheus=http://HOST:9090");
    }
    require_sound_access(access_, true);
    return show(ask());
  }

 private:
  Flag time_flag(std::string name, std::optional<postmortem::Time>& time, DateAlone alone,
                 std::string help) const {
    return {
        .name = std::move(name),
        .value_name = "TIME",
        .help = std::move(help),
        .set = [this, &time, alone](std::string_view text) { time = parse_asked_time(text, now_, alone); }};
  }

  std::vector<runtime::FlagGroup> flag_groups() {
    const Flag hosts{.name = "hosts",
                     .value_name = "LIST",
                     .help = "Hosts in place of a job, as Slurm lists them",
                     .set = [this](std::string_view list) { add_hosts(list); },
                     .repeatable = true};
    const Flag fabric{.name = "fabric",
                      .value_name = "NAME",
                      .help = "Only the series with this value of the label fabric",
                      .set = [this](std::string_view name) {
                        require_plain_name(name, "a fabric's name");
                        question_.fabric = name;
                      }};
    return {{"The question",
             {time_flag("start", start_, DateAlone::kStartOfDay,
                        "From when [15 days before the end; for hosts, 1 hour]"),
              time_flag("end", end_, DateAlone::kEndOfDay, "Until when [now]"), hosts, fabric,
              switch_flag("json", json_, "Print JSON"), switch_flag("help", help_, "Print this text")}},
            {"Where the history is",
             {text_flag("prometheus", "URL", url_, "Prometheus, Thanos or Mimir, as in http://HOST:9090"),
              duration_flag("timeout", timeout_, "How long to wait for each answer")}},
            access_flags("a Prometheus", access_)};
  }

  void add_hosts(std::string_view list) {
    const collectors::HostList hosts(list, postmortem::kMostHosts - question_.hosts.size());
    if (hosts.longest_name() > kLongestAskedName) {
      throw Error("a host's name is too long");
    }
    for (size_t number = 0; number < hosts.size(); ++number) {
      const std::string name = hosts.name(number);
      require_plain_name(short_host_name(name), "a host's name");
      question_.hosts.emplace(short_host_name(name));
    }
  }

  void take_job(const std::vector<std::string>& operands) {
    for (const std::string& operand : operands) {
      if (operand.starts_with('-')) {
        // The message leaves out the flag's value, which may be a password.
        throw Error(fmt::format("unknown flag '{}'; see --help", operand.substr(0, operand.find('='))));
      }
    }
    if (operands.size() + (question_.hosts.empty() ? 0 : 1) > 1) {
      throw Error("expected one job's id, or else --hosts");
    }
    if (!operands.empty()) {
      require_plain_name(operands.front(), "a job's id");
      question_.job = operands.front();
    } else if (question_.hosts.empty() && !start_) {
      throw Error("expected a job's id, as in ibscope job 812, or --hosts, or --start for all hosts");
    }
  }

  void settle_range() {
    const postmortem::Time end = std::min(end_.value_or(now_), now_);
    const postmortem::Millis usual =
        question_.job.empty() ? kUsualRangeOfHosts : std::chrono::hours(kUsualJobSearch);
    question_.range = {start_.value_or(end - usual), end};
    question_.start_given = start_.has_value();
    if (question_.range.length() < std::chrono::seconds(1)) {
      throw Error("--start must be in the past, and before --end");
    }
    if (question_.range.length() > kLongestAskedRange) {
      throw Error("--start and --end may be at most a year apart");
    }
  }

  postmortem::History ask() const {
    // A server that hangs up must fail the request, and not end the process.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    const std::unique_ptr<HttpClient> client = http_client(kPrometheusServer, url_, timeout_, access_);
    ProgressLine progress;
    postmortem::Prometheus prometheus([&](const std::string& path, const http::NamedValues& parameters) {
      progress.show("Asking Prometheus");
      ApiResponse reply = client->get(path, parameters, {});
      return postmortem::HttpAnswer{reply.status, std::move(reply.body)};
    });
    return postmortem::read_history(prometheus, question_);
  }

  int show(const postmortem::History& history) const {
    using postmortem::Verdict;
    const postmortem::Findings findings = postmortem::judge(history);
    const size_t width = isatty(STDOUT_FILENO) == 1 ? window_size().columns : kAnyWidth;
    print(json_ ? postmortem::to_json(history, findings)
                : join_lines(draw_post_mortem(history, findings, width), wants_colour()));
    if (findings.has(Verdict::kHeldUp) || findings.has(Verdict::kLinkFailed)) {
      return kFabricWasToBlame;
    }
    return findings.has(Verdict::kDataMissing) ? kPostMortemLacksData : EXIT_SUCCESS;
  }

  const postmortem::Time now_ = std::chrono::floor<postmortem::Millis>(system_clock().wall_time());
  postmortem::Question question_;
  std::optional<postmortem::Time> start_;
  std::optional<postmortem::Time> end_;
  std::string url_;
  Duration timeout_ = std::chrono::minutes(2);
  RemoteAccess access_;
  bool json_ = false;
  bool help_ = false;
};

}  // namespace

int run_job(const std::vector<std::string>& arguments) {
  return JobCommand().run(arguments);
}

}  // namespace ibscope::cli
