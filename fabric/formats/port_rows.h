#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/formats/line_reader.h"
#include "fabric/model/topology.h"

// `ibnetdiscover --ports` and iblinkinfo print a row for each port, and know nodes only by their port GUIDs.
namespace ibscope {

struct RowEnd {
  PortId id;  // With the port's GUID.
  Lid lid = 0;
  std::string description = {};
};

struct PortRow {
  size_t line = 0;
  NodeKind kind = NodeKind::kAdapter;
  RowEnd near;
  std::optional<RowEnd> far = {};  // Absent if the port has no link.
  std::optional<LinkRate> rate = {};
};

// Removes "LID PORT" from `text`, and sets those two in `end`. Returns false if `text` starts otherwise.
bool take_lid_and_port(std::string_view& text, RowEnd& end);

// Removes "0x0002c903007b78b0" from `text`, if it starts so.
std::optional<Guid> take_port_guid(std::string_view& text);

// Makes a node of each GUID. Returns nothing if no port has a link, and fails through `lines` unless both
// ends of each link have a row. `command` is what prints such rows.
std::optional<Topology> topology_of_rows(const std::vector<PortRow>& rows, const LineReader& lines,
                                         std::string_view command);

[[noreturn]] void refuse_damaged_row(const LineReader& lines, std::string_view command);

}  // namespace ibscope
