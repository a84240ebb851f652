#include "fabric/formats/port_rows.h"

#include <algorithm>
#include <cstdint>
#include <map>

namespace ibscope {
namespace {

using RowsByPort = std::map<PortId, const PortRow*>;

std::string save_again_with(std::string_view command) {
  return fmt::format("save it again with '{} > FILE'", command);
}

std::string_view problem_at_far_end(const PortRow& row, const RowEnd& far, const RowsByPort& rows) {
  const auto found = rows.find(far.id);
  if (found == rows.end()) {
    return "is not listed, so the file is cut off or shows only a part of the fabric";
  }
  const std::optional<RowEnd>& back = found->second->far;
  return back && back->id == row.near.id ? "" : "is listed with another peer or none";
}

Node node_of_row(const PortRow& row) {
  const std::string& description = row.near.description;
  return {.guid = row.near.id.guid,
          .kind = row.kind == NodeKind::kAdapter ? adapter_or_aggregation(0, 0, description) : row.kind,
          .description = description,
          .name = description,
          .lid = row.kind == NodeKind::kSwitch ? row.near.lid : Lid{0},
          .known_by_port_guid = true};
}

}  // namespace

bool take_lid_and_port(std::string_view& text, RowEnd& end) {
  const std::optional<uint64_t> lid = parse_unsigned(take_word(text));
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::optional<uint64_t> number = parse_unsigned(digits);
  if (!lid || !number || *lid > UINT16_MAX || *number == 0 || *number > UINT8_MAX) {
    return false;
  }
  take_prefix(text, digits);
  end.lid = static_cast<Lid>(*lid);
  end.id.number = static_cast<uint8_t>(*number);
  return true;
}

std::optional<Guid> take_port_guid(std::string_view& text) {
  return has_hex_prefix(text) ? parse_decimal_or_hex(take_word(text)) : std::nullopt;
}

std::optional<Topology> topology_of_rows(const std::vector<PortRow>& rows, const LineReader& lines,
                                         std::string_view command) {
  RowsByPort by_port;
  for (const PortRow& row : rows) {
    if (const auto [first, added] = by_port.emplace(row.near.id, &row); !added) {
      lines.fail_at(row.line, fmt::format("port {} is already on line {}; keep one output in the file",
                                          to_string(row.near.id), first->second->line));
    }
  }
  std::map<Guid, Node> nodes;
  std::vector<Port> ports;
  for (const PortRow& row : rows) {
    Node& node = nodes.try_emplace(row.near.id.guid, node_of_row(row)).first->second;
    node.port_count = std::max(node.port_count, row.near.id.number);
    if (!row.far) {
      continue;
    }
    if (const std::string_view problem = problem_at_far_end(row, *row.far, by_port); !problem.empty()) {
      lines.fail_at(row.line, fmt::format("the link's other end, {}, {}; {}", to_string(row.far->id), problem,
                                          save_again_with(command)));
    }
    ports.push_back({.id = row.near.id,
                     .port_guid = row.near.id.guid,
                     .lid = row.near.lid,
                     .link = LinkStatus::kUp,
                     .state = PortState::kActive,
                     .peer = row.far->id,
                     .rate = row.rate});
  }
  if (ports.empty()) {
    return std::nullopt;
  }
  // An adapter's unlinked port has a GUID of its own, and would be a node with no link.
  std::vector<Node> linked;
  for (const Port& port : ports) {
    if (auto node = nodes.extract(port.id.guid)) {
      linked.push_back(std::move(node.mapped()));
    }
  }
  return Topology(std::move(linked), std::move(ports));
}

void refuse_damaged_row(const LineReader& lines, std::string_view command) {
  lines.fail(fmt::format("the line is cut off, wrapped or damaged; {}", save_again_with(command)));
}

}  // namespace ibscope
