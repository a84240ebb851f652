#pragma once

#include <map>
#include <string>
#include <vector>

#include "exporter/runtime/command_line.h"
#include "exporter/runtime/options.h"

namespace ibscope::runtime {

// Returns a warning for each reason why some of the flags given have no effect. `idle` holds the flags of the
// collectors that do not run, each with the reason, such as "with --local-only".
std::vector<std::string> describe_ignored_flags(const Arguments& arguments, const Options& options,
                                                const std::map<std::string, std::string>& idle);

}  // namespace ibscope::runtime
