#pragma once

#include <set>

#include "collectors/all.h"
#include "exporter/cli/source.h"
#include "exporter/runtime/command_line.h"

namespace ibscope::cli {

// The --tls.* and --auth.* flags. `server` is such as "an exporter".
runtime::FlagGroup access_flags(std::string_view server, RemoteAccess& access);
// Throws Error if those flags do not fit together, or are given although no server is asked.
void require_sound_access(const RemoteAccess& access, bool remote);

// The flags with which the commands choose their Source.
class SourceFlags {
 public:
  // The help leaves out the `refused` flags, for which the command has its own errors.
  explicit SourceFlags(Duration usual_interval, std::set<std::string> refused = {})
      : interval(usual_interval), refused_(std::move(refused)) {}

  // Sets these flags and the command's own. Returns the help, if that was asked for. Throws Error.
  // `operands`, for a command that takes any, gets the arguments that are neither flags nor their values.
  std::optional<std::string> parse(const std::vector<std::string>& arguments, runtime::FlagGroup own,
                                   std::vector<std::string>* operands = nullptr);

  // Returns the options for collectors in this process. `defaults` are flags of the exporter, which the
  // user's flags override. The options never allow a write to the fabric or to a file.
  runtime::Options exporter_options(std::vector<std::string> defaults) const;
  std::unique_ptr<Source> open(std::vector<std::string> defaults, unsigned sweeps,
                               sysfs::BaselineFiles baselines = {}) const;

  // Returns the `scope` parameter for an API query, if one is needed.
  http::NamedValues scope() const;

  bool was_given(std::string_view flag) const { return arguments_.has(flag); }

  std::vector<collectors::CollectorSpec> specs = collectors::all_collectors();  // Used without --url.
  std::string url;
  bool local_only = false;
  Duration interval;
  Duration timeout = {};  // 0 for the default.

 private:
  std::set<std::string> refused_;
  RemoteAccess access_;
  runtime::Arguments arguments_;  // Those that are unknown here are for the exporter.
};

}  // namespace ibscope::cli
