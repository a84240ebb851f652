#include "exporter/cli/source_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/log.h"

namespace ibscope::cli {
namespace {

constexpr std::chrono::seconds kUsualRequestTimeout{10};

constexpr std::array<std::string_view, 10> kReadingFlagPrefixes{
    "--fabric.",    "--topology.",     "--node-name-map", "--known-faults", "--wait-tick.",
    "--collector.", "--no-collector.", "--path.sysfs",    "--log.level",    "--from"};

constexpr std::string_view kReadingHelp = R"(
Reading the fabric takes the same rights as the exporter, clears no counter and keeps no state file.
These flags of the exporter apply to it; see ibscope --help:
  --fabric.*  --topology.file  --topology.expected  --node-name-map  --known-faults
  --wait-tick.*  --collector.*  --no-collector.*  --path.sysfs  --log.level
--from=PATH reads a capture or an ibdiagnet folder in place of the fabric, and needs no rights.
)";

void require_reading_flags(const std::vector<std::string>& arguments, bool remote) {
  for (const std::string& argument : arguments) {
    // Messages leave out the flag's value, which may be a secret key given in place of a file's name.
    const std::string name = argument.substr(0, argument.find('='));
    const bool known = std::any_of(kReadingFlagPrefixes.begin(), kReadingFlagPrefixes.end(),
                                   [&](std::string_view prefix) { return name.starts_with(prefix); });
    if (!known && (remote || name.starts_with('-'))) {
      throw Error(
          fmt::format("unknown {} '{}'; see --help", name.starts_with('-') ? "flag" : "argument", name));
    }
    if (remote) {
      throw Error(fmt::format("{} cannot be used with --url: the exporter has its own settings", name));
    }
  }
}

// Whether this is a reading flag whose value is the next argument.
bool awaits_value(const std::string& argument, const std::vector<collectors::CollectorSpec>& specs) {
  const auto is_switch = [&](const Flag& flag) {
    return argument == "--" + flag.name && flag.value_name.empty();
  };
  const auto has_switch = [&](const collectors::CollectorSpec& spec) {
    return argument == "--collector." + spec.name ||
           std::any_of(spec.flags.begin(), spec.flags.end(), is_switch);
  };
  return argument.starts_with("--") && argument.find('=') == std::string::npos &&
         !argument.starts_with("--no-") && argument != "--collector.disable-defaults" &&
         std::none_of(specs.begin(), specs.end(), has_switch);
}

std::vector<std::string> take_operands(std::vector<std::string>& arguments,
                                       const std::vector<collectors::CollectorSpec>& specs) {
  std::vector<std::string> operands;
  std::vector<std::string> others;
  for (const std::string& argument : arguments) {
    const bool is_value = !others.empty() && awaits_value(others.back(), specs);
    (is_value || argument.starts_with('-') ? others : operands).push_back(argument);
  }
  arguments = std::move(others);
  return operands;
}

}  // namespace

runtime::FlagGroup access_flags(std::string_view server, RemoteAccess& access) {
  return {fmt::format("For {} with TLS or basic auth", server),
          {text_flag("tls.ca-file", "FILE", access.ca_file,
                     "Who signed its certificate [the system's authorities]"),
           text_flag("tls.cert-file", "FILE", access.cert_file, "A client certificate"),
           text_flag("tls.key-file", "FILE", access.key_file, "Its key [in the certificate's file]"),
           text_flag("auth.user", "NAME", access.user, "The user for basic auth"),
           text_flag("auth.password-file", "FILE", access.password_file, "Holds that user's password")}};
}

void require_sound_access(const RemoteAccess& access, bool remote) {
  if (access.user.empty() != access.password_file.empty()) {
    throw Error("--auth.user and --auth.password-file go together");
  }
  if (!access.key_file.empty() && access.cert_file.empty()) {
    throw Error("--tls.key-file needs --tls.cert-file");
  }
  if (!remote && (access.uses_tls() || !access.user.empty())) {
    throw Error("--tls.* and --auth.* need --url");
  }
}

std::optional<std::string> SourceFlags::parse(const std::vector<std::string>& arguments,
                                              runtime::FlagGroup own, std::vector<std::string>* operands) {
  bool help = false;
  own.flags.push_back(switch_flag("help", help, "Print this text"));
  const runtime::FlagGroup source{
      "Where the figures come from",
      {text_flag("url", "URL", url, "Ask a running exporter, as in http://HOST:9315, and send no MAD"),
       switch_flag("local-only", local_only, "Only the ports of this host, or of the exporter's"),
       duration_flag("interval", interval, "Time between readings"),
       duration_flag("timeout", timeout, "How long to wait [10m, or 10s for a running exporter]")}};
  std::vector<runtime::FlagGroup> groups{std::move(own), source, access_flags("an exporter", access_)};
  arguments_ = runtime::apply_known_arguments(arguments, runtime::flags_in(groups));
  if (help) {
    std::erase_if(groups[1].flags, [this](const Flag& flag) { return refused_.contains(flag.name); });
    if (refused_.contains("url")) {
      groups.pop_back();
    }
    return runtime::describe_flags(groups).append(kReadingHelp);
  }
  if (operands != nullptr) {
    *operands = take_operands(arguments_.unknown, specs);
  }
  require_reading_flags(arguments_.unknown, !url.empty());
  require_sound_access(access_, !url.empty());
  runtime::log_warnings(arguments_.warnings);
  if (timeout == Duration::zero()) {
    timeout = url.empty() ? Duration(std::chrono::minutes(10)) : kUsualRequestTimeout;
  }
  return std::nullopt;
}

runtime::Options SourceFlags::exporter_options(std::vector<std::string> defaults) const {
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(interval).count();
  // Failures show in the answers, and log lines would garble the table.
  defaults.emplace_back("--log.level=error");
  if (local_only) {
    defaults.emplace_back("--local-only");
    defaults.push_back(fmt::format("--collector.sysfs.interval={}ms", (milliseconds + 1) / 2));
  } else {
    defaults.emplace_back("--no-collector.sysfs");
    defaults.push_back(fmt::format("--collector.perf.interval={}ms", milliseconds));
  }

  runtime::Options options = runtime::parse_command_options(defaults, arguments_.unknown, specs);
  if (options.mad.allow_clears) {
    throw Error("--collector.perf.reset-saturating is for the exporter: this command never clears a counter");
  }
  return options;
}

std::unique_ptr<Source> SourceFlags::open(std::vector<std::string> defaults, unsigned sweeps,
                                          sysfs::BaselineFiles baselines) const {
  if (!url.empty()) {
    return remote_source(url, timeout, access_);
  }
  const runtime::Options options = exporter_options(std::move(defaults));
  // These come before the command's quiet log level takes effect.
  runtime::log_warnings(options.warnings);
  log::set_level(options.log_level);
  return direct_source(options, {sweeps, interval}, std::move(baselines));
}

http::NamedValues SourceFlags::scope() const {
  return local_only ? http::NamedValues{{"scope", "local"}} : http::NamedValues{};
}

}  // namespace ibscope::cli
