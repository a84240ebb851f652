#pragma once

#include <optional>
#include <string_view>

#include "fabric/model/topology.h"

namespace ibscope {

// Reads ibnetdiscover's default layout, which ibdiagnet writes too. Returns nothing if the text has no link
// in that layout.
std::optional<Topology> parse_ibnetdiscover(std::string_view text, std::string_view file_name);

}  // namespace ibscope
