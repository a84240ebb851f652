#pragma once

#include "exporter/api/view.h"

namespace ibscope::api {

struct PortHit {
  std::string_view by;  // "lid", "number" or "serial".
  size_t node = 0;
  std::optional<size_t> port = {};  // Nothing for a switch's LID.
};

// Returns the ports of latest_fabric() that the text names: by a LID, as a node's whole name and a port's
// number or label, or by a module's whole serial number.
std::vector<PortHit> search_ports(const View& view, const std::string& text);

}  // namespace ibscope::api
