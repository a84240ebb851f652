#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "fabric/model/identity.h"

namespace ibscope {

// Printable names by node GUID.
using NodeNameMap = std::unordered_map<Guid, std::string>;

// The format of infiniband-diags: one `0xGUID "name"` on each line. Both throw an Error that names the line.
NodeNameMap parse_node_name_map(std::string_view text, std::string_view file_name);
NodeNameMap load_node_name_map(const std::string& path);

}  // namespace ibscope
