#include "exporter/runtime/options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "collectors/compat/modes.h"
#include "exporter/runtime/command_line.h"
#include "exporter/runtime/from_file.h"
#include "exporter/runtime/ignored_flags.h"
#include "exporter/runtime/version.h"
#include "fabric/formats/key_file.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope::runtime {
namespace {

constexpr std::string_view kDefaultListenAddress = ":9315";

constexpr std::string_view kHelpIntroduction =
    R"(ibscope reads every port of an InfiniBand fabric from one host, and serves the results to Prometheus.

Usage:
  ibscope                           Watch the whole fabric; metrics are at http://HOST:9315/metrics
  ibscope --local-only              Watch only this host's ports
  ibscope --once                    Print the metrics and exit
  ibscope top                       Show the busiest and most stalled ports, live
  ibscope check                     Say in plain words what is wrong, with Nagios exit codes
  ibscope path FROM TO              Show each hop between two hosts, with its load, stall and errors
  ibscope job ID --prometheus=URL   Say whether the fabric was to blame for a job, even afterwards
  ibscope capture --output=FILE     Save the fabric in one file, which --from=FILE reads anywhere

The commands have flags of their own: see ibscope top --help, and so on.
SIGHUP reloads --web.config.file, --node-name-map, --topology.expected, --known-faults and
--fabric.keys-dir.
Durations are written 500ms, 10s or 5m. Defaults are in brackets.
)";

struct CollectorChoice {
  CollectorSetup setup;
  std::optional<bool> asked_for = {};
};

// The flag values that resolve_options still has to turn into Options.
struct RawFlags {
  bool help = false;
  bool version = false;

  bool disable_defaults = false;
  std::string m_key_file;
  std::string from;
  std::optional<unsigned> max_requests;
  std::vector<CollectorChoice> collectors;
};

Flag custom_flag(std::string name, std::string value_name, std::string help, std::string default_text,
                 std::function<void(std::string_view)> set) {
  return {std::move(name), std::move(value_name), std::move(help), std::move(default_text), std::move(set)};
}

// `names` are in the order of the enumeration, and the variable's value is the default.
template <typename Enum>
Flag choice_flag(std::string name, std::string value_name, Enum& value, std::vector<std::string_view> names,
                 std::string_view subject = {}) {
  const std::string choices =
      fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
  return custom_flag(std::move(name), std::move(value_name),
                     subject.empty() ? choices : fmt::format("{}: {}", subject, choices),
                     std::string(names.at(static_cast<size_t>(value))),
                     [&value, names, choices](std::string_view text) {
                       const auto found = std::find(names.begin(), names.end(), text);
                       if (found == names.end()) {
                         throw Error("expected " + choices);
                       }
                       value = static_cast<Enum>(found - names.begin());
                     });
}

std::string parse_fabric_name(std::string_view text) {
  constexpr size_t kMaxBytes = 64;
  if (text.size() > kMaxBytes) {
    throw Error(fmt::format("expected at most {} bytes", kMaxBytes));
  }
  return clean_description(text);
}

FlagGroup general_flags(Options& options, RawFlags& raw_flags) {
  return {
      "General",
      {switch_flag("local-only", options.local_only,
                   "Only this host's ports: for running on every compute node"),
       switch_flag("once", options.once, "Run each collector once, print the metrics and exit"),
       text_flag("output", "FILE", options.output_file,
                 "With --once, replace this file atomically instead of printing"),
       text_flag("from", "PATH", raw_flags.from, "Read a capture or an ibdiagnet folder, and not a fabric"),
       choice_flag("metrics.profile", "PROFILE", options.profile, {"full", "lean"},
                   "About 28 series for a healthy port, or at most 8"),
       collectors::compat_flag(options.compat),
       text_flag("state.file", "FILE", options.state_file,
                 "Keeps accumulated counts and remembered links over a restart"),
       choice_flag("log.level", "LEVEL", options.log_level, {"debug", "info", "warn", "error"}),
       switch_flag("version", raw_flags.version, "Print the version"),
       switch_flag("help", raw_flags.help, "Print this text")}};
}

FlagGroup web_flags(Options& options, RawFlags& raw_flags) {
  Flag listen = custom_flag("web.listen-address", "ADDRESS", "Where to serve; repeatable",
                            std::string(kDefaultListenAddress),
                            [&](std::string_view text) { options.listen_addresses.emplace_back(text); });
  listen.repeatable = true;
  http::Limits& limits = options.web_limits;
  return {
      "The server",
      {listen,
       text_flag("web.config.file", "FILE", options.web_config_file,
                 "TLS and basic auth, in the format of the Prometheus exporter toolkit"),
       number_flag("web.max-connections", limits.connections, 4, 512,
                   "Connections served at a time, each by a thread; more wait"),
       custom_flag("web.max-requests", "N",
                   "Requests answered at a time, besides health checks and as many slow readers; more wait",
                   "an eighth of the connections",
                   [&](std::string_view text) { raw_flags.max_requests = parse_flag_number(text, 1, 511); }),
       duration_flag("web.request-timeout", limits.request_time,
                     "Time for a client to send its request, TLS handshake included"),
       duration_flag("web.response-timeout", limits.response_time,
                     "Time for a client to read its answer; a longer scrape timeout counts, up to 1m")}};
}

FlagGroup fabric_flags(Options& options, RawFlags& raw_flags) {
  MadSettings& mad = options.mad;
  return {
      "The way into the fabric",
      {custom_flag("fabric.name", "NAME", "What the page and reports call this fabric", "",
                   [&](std::string_view text) { options.fabric_name = parse_fabric_name(text); }),
       text_flag("fabric.ca", "NAME", options.port.device, "The adapter [the first that leads to a fabric]"),
       custom_flag("fabric.port", "N", "Its port", "the first active one",
                   [&](std::string_view text) { options.port.number = parse_flag_number(text, 0, 254); }),
       text_flag("fabric.mkey-file", "FILE", raw_flags.m_key_file,
                 "Holds the M_Key for SMPs, as 0x and hex digits"),
       text_flag("fabric.keys-dir", "DIR", mad.keys_directory,
                 "The subnet manager's guid2mkey, guid2vskey and neighbors, for a key on each port"),
       custom_flag("fabric.pkey", "P_KEY", "The partition for PerfMgt", "0xffff, else 0x7fff",
                   [&](std::string_view text) { mad.p_key = parse_flag_number(text, 1, 0xFFFF); }),
       custom_flag("fabric.sl", "N", "The service level for PerfMgt", "0",
                   [&](std::string_view text) {
                     mad.service_level = static_cast<uint8_t>(parse_flag_number(text, 0, 15));
                   }),
       duration_flag("fabric.timeout", mad.timeout, "How long to wait for each reply"),
       number_flag("fabric.retries", mad.retries, 0, 10, "How often to ask again"),
       number_flag("fabric.perf-window", mad.windows[MadClass::kPerf], 1, 128, "PerfMgt MADs in flight"),
       number_flag("fabric.smp-window", mad.windows[MadClass::kSubnet], 1, 16,
                   "SMPs in flight; libibnetdisc's walk never has more than 2"),
       number_flag("fabric.vendor-window", mad.windows[MadClass::kVendor], 1, 64,
                   "Nodes that are asked for a register at a time"),
       number_flag("fabric.rate-limit", mad.mads_per_second, 0, 10'000'000,
                   "Most MADs per second, libibnetdisc's walks aside; 0 is no limit"),
       choice_flag("topology.walker", "WALKER", mad.walker, {"auto", "libibnetdisc", "builtin"},
                   "What walks the fabric (auto is libibnetdisc, unless keys or planes need builtin)"),
       text_flag("topology.file", "FILE", options.topology_file,
                 "Take nodes and LIDs from saved ibnetdiscover or iblinkinfo output, and send no SMP")}};
}

FlagGroup counter_flags(Options& options) {
  TickOverrides& ticks = options.ticks;
  return {"Counters",
          {switch_flag("collector.perf.reset-saturating", options.mad.allow_clears,
                       "Clear narrow counters before they stick. Nothing else ever writes to the fabric"),
           real_flag("wait-tick.adapter-bytes", ticks.adapter_bytes, 1e6,
                     "Bytes of capacity that one PortXmitWait count stands for on adapters [unknown]"),
           real_flag("wait-tick.switch-bytes", ticks.switch_bytes, 1e6,
                     "The same, on switches whose tick is neither reported nor documented [unknown]")}};
}

// Returns the flags that every collector has. --help lists them once, for a dummy collector called NAME.
std::vector<Flag> common_collector_flags(CollectorChoice& choice) {
  collectors::CollectorSpec& spec = choice.setup.spec;
  const std::string prefix = "collector." + spec.name;
  std::vector<Flag> flags{
      custom_flag(prefix, "", "Turn it on; --no-" + prefix + " turns it off", "",
                  [&choice](std::string_view text) { choice.asked_for = text == "true"; }),
      duration_flag(prefix + ".timeout", spec.schedule.timeout, "How long a run may take"),
      duration_flag(prefix + ".max-age", choice.setup.max_age,
                    "Results older than this are withheld [three intervals, and at least 10s]")};
  if (spec.schedule.trigger != collectors::Trigger::kInput) {
    flags.insert(flags.begin() + 1,
                 duration_flag(prefix + ".interval", spec.schedule.interval, "Time between runs"));
  }
  return flags;
}

std::string collector_heading(const CollectorSetup& setup) {
  const collectors::CollectorSpec& spec = setup.spec;
  std::string when = "every " + format_duration(spec.schedule.interval);
  if (spec.schedule.trigger == collectors::Trigger::kScrape) {
    when = "at each scrape but at most " + when;
  } else if (spec.schedule.trigger == collectors::Trigger::kInput) {
    when = "after each run of " + setup.input;
  }
  return fmt::format("Collector {} [{}, {}, timeout {}]\n  {}", spec.name, spec.on_by_default ? "on" : "off",
                     when, format_duration(spec.schedule.timeout), spec.summary);
}

// Returns the name of the collector that gives what this one needs, if it needs anything.
std::string input_of(const collectors::CollectorSpec& spec, const std::vector<CollectorChoice>& earlier) {
  if (!spec.needs) {
    return {};
  }
  for (const CollectorChoice& choice : earlier) {
    const std::vector<std::type_index>& gives = choice.setup.spec.gives;
    if (std::find(gives.begin(), gives.end(), spec.needs->type) != gives.end()) {
      return choice.setup.spec.name;
    }
  }
  throw std::logic_error(fmt::format("no collector listed before {} gives what it needs", spec.name));
}

// Returns the flag that keeps this collector from running, or "" if it may run.
std::string_view flag_that_rules_out(const collectors::CollectorSpec& spec, const Options& options) {
  if (options.local_only && spec.reach != collectors::Reach::kThisHost) {
    return "--local-only";
  }
  return !options.mad.allow_smps && spec.reach == collectors::Reach::kFabricBySmp ? "--topology.file" : "";
}

bool runs_beside_input(const collectors::CollectorSpec& spec) {
  return spec.only_beside_input || !spec.amends.empty();
}

std::vector<CollectorSetup> choose_collectors(const Options& options, const RawFlags& raw_flags) {
  std::vector<CollectorSetup> setups;
  std::vector<std::string> inputs;
  for (auto choice = raw_flags.collectors.rbegin(); choice != raw_flags.collectors.rend(); ++choice) {
    CollectorSetup setup = choice->setup;
    const std::string_view obstacle = flag_that_rules_out(setup.spec, options);
    if (choice->asked_for == true && !obstacle.empty()) {
      throw Error(fmt::format("--collector.{} cannot be used with {}", setup.spec.name, obstacle));
    }
    const bool wanted =
        (setup.spec.on_by_default && !raw_flags.disable_defaults && !runs_beside_input(setup.spec)) ||
        setup.spec.implied();
    setup.served = choice->asked_for.value_or(wanted && obstacle.empty());
    if (setup.served || std::find(inputs.begin(), inputs.end(), setup.spec.name) != inputs.end()) {
      inputs.push_back(setup.input);
      setups.insert(setups.begin(), std::move(setup));
    }
  }
  for (const CollectorChoice& choice : raw_flags.collectors) {
    const auto input = std::find_if(setups.begin(), setups.end(), [&](const CollectorSetup& setup) {
      return setup.spec.name == choice.setup.input;
    });
    const collectors::CollectorSpec& spec = choice.setup.spec;
    // An amendment is part of the other collector's work, so it outlasts --collector.disable-defaults.
    const bool wanted = runs_beside_input(spec) && (!raw_flags.disable_defaults || !spec.amends.empty());
    if (wanted && !choice.asked_for && !options.once && input != setups.end() &&
        flag_that_rules_out(spec, options).empty()) {
      setups.insert(input + 1, choice.setup)->served = !raw_flags.disable_defaults;
    }
  }
  return setups;
}

// The file decides which collectors are on. One that reads a file of its own may be added.
std::vector<CollectorSetup> choose_recorded_collectors(const Recording& recording,
                                                       const RawFlags& raw_flags) {
  std::vector<CollectorSetup> setups;
  std::vector<std::string> inputs;
  for (auto choice = raw_flags.collectors.rbegin(); choice != raw_flags.collectors.rend(); ++choice) {
    CollectorSetup setup = choice->setup;
    const std::string& name = setup.spec.name;
    const bool available = recording.has_run_of(name) || setup.spec.implied();
    if (choice->asked_for == true && !available) {
      throw Error(fmt::format("the {} collector is needed, and {}", name, why_not_recorded(recording, name)));
    }
    setup.served =
        available && choice->asked_for.value_or(!raw_flags.disable_defaults || setup.spec.implied());
    const bool needed = std::find(inputs.begin(), inputs.end(), name) != inputs.end() ||
                        (!setup.spec.amends.empty() && !choice->asked_for);
    if (setup.served || (available && needed)) {
      inputs.push_back(setup.input);
      setups.insert(setups.begin(), std::move(setup));
    }
  }
  return setups;
}

void resolve_recording(Options& options, const RawFlags& raw_flags) {
  for (const auto& [given, flag] : {std::pair{options.local_only, "--local-only"},
                                    {!options.topology_file.empty(), "--topology.file"},
                                    {!options.state_file.empty(), "--state.file"},
                                    {options.mad.allow_clears, "--collector.perf.reset-saturating"}}) {
    if (given) {
      throw Error(fmt::format("{} cannot be used with --from", flag));
    }
  }
  options.port = {};
  options.mad = {.replays_a_file = true};
  if (options.fabric_name.empty()) {
    options.fabric_name = options.recording->fabric_name;
  }
  options.collectors = choose_recorded_collectors(*options.recording, raw_flags);
}

bool is_running(const Options& options, std::string_view collector) {
  return std::any_of(options.collectors.begin(), options.collectors.end(),
                     [&](const CollectorSetup& setup) { return setup.spec.name == collector; });
}

void resolve_server_options(Options& options, const RawFlags& raw_flags) {
  if (options.listen_addresses.empty()) {
    options.listen_addresses.emplace_back(kDefaultListenAddress);
  }
  http::Limits& limits = options.web_limits;
  limits.requests = raw_flags.max_requests.value_or(std::max(1U, limits.connections / 8));
  if (limits.requests >= limits.connections) {
    throw Error("--web.max-requests must be below --web.max-connections, to leave room for health checks");
  }
  if (std::max(limits.request_time, limits.response_time) > std::chrono::hours(1)) {
    throw Error("--web.request-timeout and --web.response-timeout can be at most 1h");
  }
}

void resolve_options(Options& options, const RawFlags& raw_flags) {
  resolve_server_options(options, raw_flags);
  if (!options.output_file.empty() && !options.once) {
    throw Error("--output needs --once");
  }
  if (options.mad.timeout > std::chrono::minutes(1)) {
    throw Error("--fabric.timeout can be at most 1m");
  }
  if (options.recording) {
    resolve_recording(options, raw_flags);
  } else {
    if (!raw_flags.m_key_file.empty()) {
      options.mad.keys.set(MadClass::kSubnet, load_m_key(raw_flags.m_key_file));
    }
    options.mad.allow_smps = options.topology_file.empty();
    options.collectors = choose_collectors(options, raw_flags);
  }
  options.mad.allow_vendor_mads = std::any_of(
      options.collectors.begin(), options.collectors.end(),
      [](const CollectorSetup& setup) { return setup.spec.reach == collectors::Reach::kFabricByVendorMad; });
  // A scrape may wait this much longer for a device that hangs.
  for (const CollectorSetup& setup : options.collectors) {
    if (setup.spec.schedule.trigger == collectors::Trigger::kScrape) {
      options.web_limits.stuck_time += setup.spec.schedule.timeout;
    }
  }
  const auto require = [&](bool given, std::string_view flag, std::string_view collector) {
    if (given && !is_running(options, collector)) {
      throw Error(fmt::format("{} needs the {} collector, which is off", flag, collector));
    }
  };
  require(options.mad.allow_clears, "--collector.perf.reset-saturating", "perf");
  for (const collectors::CompatMode& mode : options.compat) {
    require(true, fmt::format("--compat={}", mode.name), mode.collector);
  }
}

// Returns the flags of the collectors that will not run, each with the reason.
std::map<std::string, std::string> idle_flags(const Options& options, RawFlags& raw_flags) {
  std::map<std::string, std::string> idle;
  for (CollectorChoice& choice : raw_flags.collectors) {
    const collectors::CollectorSpec& spec = choice.setup.spec;
    if (is_running(options, spec.name)) {
      continue;
    }
    const std::string_view obstacle = flag_that_rules_out(spec, options);
    const std::string reason = obstacle.empty() ? fmt::format("while the {} collector is off", spec.name)
                                                : fmt::format("with {}", obstacle);
    for (const std::vector<Flag>& flags : {spec.flags, common_collector_flags(choice)}) {
      for (const Flag& flag : flags) {
        idle.emplace(flag.name, reason);
      }
    }
  }
  return idle;
}

Options parse_onto(Options options, const std::vector<std::string>& defaults,
                   const std::vector<std::string>& arguments,
                   std::vector<collectors::CollectorSpec> collectors) {
  RawFlags raw_flags;
  for (collectors::CollectorSpec& spec : collectors) {
    std::string input = input_of(spec, raw_flags.collectors);
    raw_flags.collectors.push_back({{.spec = std::move(spec), .input = std::move(input)}});
  }
  std::vector<FlagGroup> groups{general_flags(options, raw_flags), web_flags(options, raw_flags),
                                fabric_flags(options, raw_flags), counter_flags(options)};
  const Flag disable_defaults = switch_flag("collector.disable-defaults", raw_flags.disable_defaults,
                                            "Turn off all that are not turned on by name");
  std::vector<Flag> flags{disable_defaults};
  const size_t collectors_group = groups.size();
  for (CollectorChoice& choice : raw_flags.collectors) {
    groups.push_back({collector_heading(choice.setup), choice.setup.spec.flags});
    const std::vector<Flag> common = common_collector_flags(choice);
    flags.insert(flags.end(), common.begin(), common.end());
  }
  for (const FlagGroup& group : groups) {
    flags.insert(flags.end(), group.flags.begin(), group.flags.end());
  }
  apply_arguments(defaults, flags);
  options.recording = load_recording_if_asked(arguments);
  if (options.recording) {
    apply_arguments(options.recording->flags, flags);
  }
  const Arguments given = apply_arguments(arguments, flags);

  if (raw_flags.help) {
    CollectorChoice any;
    any.setup.spec.name = "NAME";
    FlagGroup common{"Every collector", common_collector_flags(any)};
    common.flags.push_back(disable_defaults);
    groups.insert(groups.begin() + static_cast<std::ptrdiff_t>(collectors_group), common);
    options.message = std::string(kHelpIntroduction) + describe_flags(groups);
  } else if (raw_flags.version) {
    options.message = fmt::format("ibscope {} (revision {})\n", version(), revision());
  } else {
    resolve_options(options, raw_flags);
    options.warnings = describe_ignored_flags(given, options, idle_flags(options, raw_flags));
    options.warnings.insert(options.warnings.begin(), given.warnings.begin(), given.warnings.end());
  }
  return options;
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments,
                      std::vector<collectors::CollectorSpec> collectors) {
  return parse_onto({}, {}, arguments, std::move(collectors));
}

Options parse_command_options(const std::vector<std::string>& defaults,
                              const std::vector<std::string>& arguments,
                              std::vector<collectors::CollectorSpec> collectors) {
  Options options;
  options.serves_metrics = false;
  return parse_onto(std::move(options), defaults, arguments, std::move(collectors));
}

}  // namespace ibscope::runtime
