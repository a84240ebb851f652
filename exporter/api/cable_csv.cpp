#include <fmt/format.h>

#include <utility>

#include "exporter/api/cable_list.h"
#include "exporter/api/fields.h"
#include "fabric/formats/csv.h"
#include "fabric/model/display_names.h"

namespace ibscope::api {
namespace {

constexpr std::array<std::string_view, 11> kCableEndColumns{"name",  "guid",          "host",        "port",
                                                            "panel", "vendor",        "part_number", "serial",
                                                            "kind",  "length_meters", "firmware"};

void add_end_cells(const CableList& list, size_t port, std::vector<std::string>& cells) {
  const Topology& topology = *list.fabric.topology;
  const CableEnd* end = list.end_at(port);
  const Module module = end != nullptr ? end->module : Module();
  const std::string label = panel_label(topology, port, list.cables.get());
  cells.insert(cells.end(),
               {node_words(topology.node_of(port)), format_guid(topology.node_of(port).guid),
                list.fabric.analysis.hosts[topology.node_index_of(port)],
                std::to_string(topology.ports()[port].id.number),
                // A spreadsheet would make a date of 1/12/2.
                label.empty() ? "" : "IB" + label, module.vendor, module.part_number, module.serial,
                std::string(to_string(module.kind)),
                module.length_metres ? fmt::format("{:g}", *module.length_metres) : "", module.firmware});
}

}  // namespace

bool write_cable_csv(const CableList& list, const std::optional<FileOrigin>& origin,
                     const metrics::Sink& sink) {
  constexpr size_t kPieceBytes = 65536;
  std::vector<std::string> cells{"link"};
  for (const std::string_view prefix : {"", "peer_"}) {
    for (const std::string_view column : kCableEndColumns) {
      cells.push_back(fmt::format("{}{}", prefix, column));
    }
  }
  const std::string file = origin ? origin_words(*origin) : "";
  if (origin) {
    cells.emplace_back("file");
  }
  std::string text = csv_row(cells);
  for (const CableList::Cable& cable : list.listed) {
    cells = {std::string(link_state_name(list.fabric.topology->ports()[cable.port]))};
    add_end_cells(list, cable.port, cells);
    if (cable.peer) {
      add_end_cells(list, *cable.peer, cells);
    }
    cells.resize(1 + 2 * kCableEndColumns.size());
    if (origin) {
      cells.push_back(file);
    }
    text += csv_row(cells);
    if (text.size() >= kPieceBytes && !sink(std::exchange(text, {}))) {
      return false;
    }
  }
  return text.empty() || sink(text);
}

}  // namespace ibscope::api
