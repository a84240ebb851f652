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

  std::vector<std::string> listen_addresses;
  std::string web_config_file;
  http::Limits web_limits;
  bool once = false;
  std::string output_file;
  log::Level log_level = log::Level::kInfo;
  std::string state_file;
  PortChoice port;
  MadSettings mad;
  std::string topology_file;
  TickOverrides ticks;
  collectors::CompatModes compat;
  std::vector<CollectorSetup> collectors;  // Only the collectors that will run.
};

// `arguments` does not include the program's name. Throws Error for a bad flag.
Options parse_options(const std::vector<std::string>& arguments,
                      std::vector<collectors::CollectorSpec> collectors);

}  // namespace ibscope::runtime
