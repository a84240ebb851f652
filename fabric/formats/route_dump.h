#pragma once

#include <string>
#include <string_view>

#include "fabric/routes/forwarding_table.h"

namespace ibscope {

// Saved forwarding tables.
struct RouteDump {
  ForwardingTables tables = {};
  std::map<Lid, Guid> port_guids = {};  // Who had each LID, where the rows say so.
};

// Reads the output of dump_fts or ibroute, opensm-lfts.dump, opensm.fdbs or ibdiagnet2.fdbs. Throws Error.
RouteDump parse_route_dump(std::string_view text, std::string_view file_name);
RouteDump load_route_dump(const std::string& path);

}  // namespace ibscope
