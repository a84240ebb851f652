#include "fabric/formats/ibnetdiscover_ports.h"

#include <string>
#include <vector>

#include "fabric/formats/port_rows.h"

namespace ibscope {
namespace {

constexpr std::string_view kPortsCommand = "ibnetdiscover --ports";

// SW 19 26 0x0002c903007b78b0
std::optional<NodeKind> take_typed_end(std::string_view& text, RowEnd& end) {
  const std::string_view type = take_word(text);
  if ((type != "SW" && type != "CA" && type != "RT") || !take_lid_and_port(text, end)) {
    return std::nullopt;
  }
  const std::optional<Guid> guid = take_port_guid(text);
  if (!guid) {
    return std::nullopt;
  }
  end.id.guid = *guid;
  return type == "SW" ? NodeKind::kSwitch : type == "CA" ? NodeKind::kAdapter : NodeKind::kRouter;
}

// ( 'leaf-1' - 'node-1 HCA-1' )
bool read_both_descriptions(std::string_view text, RowEnd& near, RowEnd& far) {
  constexpr std::string_view kBetween = "' - '";
  text = text.substr(0, text.rfind(')') + 1);
  if (!take_prefix(text, "(") || !text.starts_with('\'')) {
    return false;
  }
  text = trim(text.substr(1, text.size() - 2));
  const size_t between = text.find(kBetween);
  if (between == std::string_view::npos || !text.substr(between + kBetween.size()).ends_with('\'')) {
    return false;
  }
  text.remove_suffix(1);
  near.description = clean_description(text.substr(0, between));
  far.description = clean_description(text.substr(between + kBetween.size()));
  return true;
}

// With a link:  SW 19 3 0x0002c903007b78b0 4x FDR - CA 7 1 0xe41d2d03005cf34d ( 'leaf-1' - 'node-1 HCA-1' )
// Without one:  SW 19 4 0x0002c903007b78b0 4x SDR 'leaf-1'
std::optional<PortRow> read_ports_row(std::string_view text, const LineReader& lines) {
  PortRow row;
  const std::optional<NodeKind> kind = take_typed_end(text, row.near);
  if (!kind) {
    return std::nullopt;
  }
  row.line = lines.number();
  row.kind = *kind;
  const std::string width(take_word(text));
  row.rate = parse_link_rate(width + std::string(take_word(text)));
  if (const size_t last = text.rfind('\''); text.starts_with('\'') && last > 0) {
    row.near.description = clean_description(text.substr(1, last - 1));
    return row;
  }
  RowEnd& far = row.far.emplace();
  if (!take_prefix(text, "-") || !take_typed_end(text, far) || !read_both_descriptions(text, row.near, far)) {
    refuse_damaged_row(lines, kPortsCommand);
  }
  return row;
}

}  // namespace

std::optional<Topology> parse_ibnetdiscover_ports(std::string_view text, std::string_view file_name) {
  LineReader lines(text, file_name);
  std::vector<PortRow> rows;
  while (lines.next()) {
    if (lines.line().find("0x") == std::string_view::npos) {
      continue;
    }
    lines.read_past_prefix([&](std::string_view rest) {
      std::optional<PortRow> row = read_ports_row(rest, lines);
      if (row) {
        rows.push_back(std::move(*row));
      }
      return row.has_value();
    });
  }
  return topology_of_rows(rows, lines, kPortsCommand);
}

}  // namespace ibscope
