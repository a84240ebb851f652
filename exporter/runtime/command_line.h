#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/flag.h"

// Sets flags from command-line arguments, and describes them for --help.
namespace ibscope::runtime {

struct FlagGroup {
  std::string heading;
  std::vector<Flag> flags;
};

// What a command line held.
struct Arguments {
  std::vector<std::string> given;     // The names of its flags, apart from switches that it turns off.
  std::vector<std::string> unknown;   // The arguments that belong to no flag.
  std::vector<std::string> warnings;  // One for each flag of which a value was overridden.

  bool has(std::string_view flag) const;
};

// Sets the flags from the arguments. Throws Error for a bad value or an unknown argument.
Arguments apply_arguments(const std::vector<std::string>& arguments, const std::vector<Flag>& flags);
// Like apply_arguments, but does not refuse unknown arguments.
Arguments apply_known_arguments(const std::vector<std::string>& arguments, const std::vector<Flag>& flags);

std::vector<Flag> flags_in(const std::vector<FlagGroup>& groups);
void log_warnings(const std::vector<std::string>& warnings);

std::string describe_flags(const std::vector<FlagGroup>& groups);

}  // namespace ibscope::runtime
