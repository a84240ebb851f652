#pragma once

#include <optional>
#include <string_view>

#include "fabric/model/topology.h"

namespace ibscope {

// Reads iblinkinfo's output, with or without --line. Returns nothing if the text has no link in that layout.
std::optional<Topology> parse_iblinkinfo(std::string_view text, std::string_view file_name);

}  // namespace ibscope
