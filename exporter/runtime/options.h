#pragma once

#include <string>
#include <vector>

#include "collectors/context.h"
#include "exporter/http/limits.h"
#include "exporter/runtime/scheduler.h"
#include "support/log.h"

namespace ibscope::runtime {

struct Options {
  // The help or the version, if either was asked for. The program then prints it and exits.
  std::string message;
  // What the command line has that is overridden, or has no effect. The program logs these and goes on.
  std::vector<std::string> warnings;

  std::vector<std::string> listen_addresses;
  std::string web_config_file;
  http::Limits web_limits;
  bool once = false;
  bool local_only = false;
  bool serves_metrics = true;  // False for top and check.
  std::string output_file;
  log::Level log_level = log::Level::kInfo;
  std::string state_file;
  std::string fabric_name;
  PortChoice port;
  MadSettings mad;
  std::string topology_file;
  std::shared_ptr<const Recording> recording;  // What --from names.
  TickOverrides ticks;
  collectors::MetricsProfile profile = collectors::MetricsProfile::kFull;
  collectors::CompatModes compat;
  std::vector<CollectorSetup> collectors;  // Only the collectors that will run.
};

// `arguments` does not include the program's name. Throws Error for a bad flag.
Options parse_options(const std::vector<std::string>& arguments,
                      std::vector<collectors::CollectorSpec> collectors);
// The same for top and check. `defaults` are the command's own flags, which `arguments` override silently.
Options parse_command_options(const std::vector<std::string>& defaults,
                              const std::vector<std::string>& arguments,
                              std::vector<collectors::CollectorSpec> collectors);

}  // namespace ibscope::runtime
