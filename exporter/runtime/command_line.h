#pragma once

#include <string>
#include <vector>

#include "support/flag.h"

// Flags in general: setting them from arguments, and describing them.
namespace ibscope::runtime {

struct FlagGroup {
  std::string heading;
  std::vector<Flag> flags;
};

// Throws Error.
void apply_arguments(const std::vector<std::string>& arguments, const std::vector<Flag>& flags);

// Likewise, but returns the arguments that are none of these flags.
std::vector<std::string> apply_known_arguments(const std::vector<std::string>& arguments,
                                               const std::vector<Flag>& flags);

std::string describe_flags(const std::vector<FlagGroup>& groups);

}  // namespace ibscope::runtime
