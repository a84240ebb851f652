#pragma once

#include <string>
#include <vector>

#include "support/flag.h"

// Sets flags from command-line arguments, and describes them for --help.
namespace ibscope::runtime {

struct FlagGroup {
  std::string heading;
  std::vector<Flag> flags;
};

// Sets the flags from the arguments. Throws Error for a bad value or an unknown argument.
void apply_arguments(const std::vector<std::string>& arguments, const std::vector<Flag>& flags);

// Like apply_arguments, but returns the unknown arguments instead of refusing them.
std::vector<std::string> apply_known_arguments(const std::vector<std::string>& arguments,
                                               const std::vector<Flag>& flags);

std::string describe_flags(const std::vector<FlagGroup>& groups);

}  // namespace ibscope::runtime
