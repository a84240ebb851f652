#include "fabric/formats/iblinkinfo.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "fabric/formats/port_rows.h"

namespace ibscope {
namespace {

constexpr std::string_view kLinkInfoCommand = "iblinkinfo --line";
constexpr std::string_view kArrowStart = "==(";
constexpr std::string_view kArrowEnd = ")==>";
// Adapters have no more ports than this, and switches have more.
constexpr uint8_t kMostAdapterPorts = 4;

// "4X 25.78125 Gbps Active/  LinkUp" gives the signalling rate of one lane. Its whole part tells the speed.
std::optional<LinkRate> rate_in_arrow(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kSpeedNames{{{"2", "SDR"},
                                                                                      {"5", "DDR"},
                                                                                      {"10", "QDR"},
                                                                                      {"14", "FDR"},
                                                                                      {"25", "EDR"},
                                                                                      {"53", "HDR"},
                                                                                      {"106", "NDR"},
                                                                                      {"212", "XDR"}}};
  const std::string_view width = take_word(text);
  const std::string_view gigabits = take_word(text);
  for (const auto& [whole, name] : kSpeedNames) {
    if (gigabits.substr(0, gigabits.find('.')) == whole) {
      const bool fdr10 = text.find("(FDR10)") != std::string_view::npos;
      return parse_link_rate(fmt::format("{}x{}", width.substr(0, width.find('X')), fdr10 ? "FDR10" : name));
    }
  }
  return std::nullopt;
}

// Descriptions are not escaped, so one runs from the first quote to the last.
bool take_quoted_description(std::string_view& text, RowEnd& end) {
  const size_t last = text.rfind('"');
  if (!text.starts_with('"') || last == 0) {
    return false;
  }
  end.description = clean_description(text.substr(1, last - 1));
  text = trim(text.substr(last + 1));
  return true;
}

// 19 3[  ], where the brackets may hold the port's number on a chassis.
bool take_numbered_port(std::string_view& text, RowEnd& end) {
  return take_lid_and_port(text, end) && take_enclosed(text, '[', ']');
}

class LinkInfoReader {
 public:
  LinkInfoReader(std::string_view text, std::string_view file_name) : lines_(text, file_name) {}

  std::optional<Topology> read() {
    while (lines_.next()) {
      if (const size_t arrow = lines_.line().find(kArrowStart); arrow != std::string_view::npos) {
        read_row(arrow);
      } else if (lines_.line().ends_with(':')) {
        lines_.read_past_prefix([this](std::string_view text) { return read_heading(text); });
      }
    }
    if (has_headings_) {
      find_far_guids();
    } else {
      find_switches();
      add_unlisted_adapters();
    }
    return topology_of_rows(rows_, lines_, kLinkInfoCommand);
  }

 private:
  // "Switch: 0x0002c903007b78b0 leaf-1:" or "CA: node-1 HCA-1:". Old versions have no colon after "Switch".
  bool read_heading(std::string_view text) {
    text.remove_suffix(1);
    PortRow heading;
    if (take_prefix(text, "Switch:") || take_prefix(text, "Switch ")) {
      const std::optional<Guid> guid = take_port_guid(text);
      if (!guid) {
        return false;
      }
      heading.kind = NodeKind::kSwitch;
      heading.near.id.guid = *guid;
    } else if (take_prefix(text, "Router:")) {
      heading.kind = NodeKind::kRouter;
    } else if (!take_prefix(text, "CA:")) {
      return false;
    }
    heading.near.description = clean_description(text);
    heading_ = std::move(heading);
    return true;
  }

  // Under a switch:    19 3[  ] ==( 4X 14.0625 Gbps Active/  LinkUp)==> 7 1[  ] "node-1 HCA-1" ( )
  // Under other nodes, the port's GUID comes first. With --line both ends start with their GUIDs, and the
  // near one's description follows its GUID.
  void read_row(size_t arrow) {
    const std::string_view after = lines_.line().substr(arrow + kArrowStart.size());
    std::optional<PortRow> row;
    lines_.read_past_prefix([&](std::string_view text) {
      const size_t end = text.find(kArrowStart);
      row = end == std::string_view::npos ? std::nullopt : read_near_end(trim(text.substr(0, end)));
      return row.has_value();
    });
    if (!row) {
      // The line is a comment behind a prefix, or a prompt. If it was a row, its far end's row will show
      // that.
      refuse_port_label(lines_.line().substr(0, arrow));
      return;
    }
    const size_t end = after.find(kArrowEnd);
    if (end == std::string_view::npos) {
      refuse_damaged_row(lines_, kLinkInfoCommand);
    }
    row->line = lines_.number();
    row->rate = rate_in_arrow(after.substr(0, end));
    row->far = read_far_end(trim(after.substr(end + kArrowEnd.size())));
    rows_.push_back(std::move(*row));
  }

  std::optional<PortRow> read_near_end(std::string_view text) {
    PortRow row;
    const std::optional<Guid> guid = take_port_guid(text);
    const bool whole = guid && take_quoted_description(text, row.near);
    if (!whole && heading_) {
      row = *heading_;
    }
    if (!take_numbered_port(text, row.near) || !text.empty()) {
      return std::nullopt;
    }
    if (!whole && (!heading_ || guid.has_value() == (row.kind == NodeKind::kSwitch))) {
      lines_.fail(
          fmt::format("the port has no Switch or CA line above it, so lines are lost or were filtered out; "
                      "save it again with '{} > FILE'",
                      kLinkInfoCommand));
    }
    if (!rows_.empty() && has_headings_ == whole) {
      lines_.fail("the layout changes here; keep one iblinkinfo output in the file");
    }
    has_headings_ = !whole;
    row.near.id.guid = guid.value_or(row.near.id.guid);
    return row;
  }

  std::optional<RowEnd> read_far_end(std::string_view text) const {
    if (text.starts_with('[') || text == "\"Port not available\"") {
      return std::nullopt;
    }
    const std::string_view whole = text;
    RowEnd far;
    const std::optional<Guid> guid = take_port_guid(text);
    if (guid.has_value() == has_headings_ || !take_numbered_port(text, far) ||
        !take_quoted_description(text, far)) {
      refuse_port_label(whole.substr(0, whole.find('"')));
      refuse_damaged_row(lines_, kLinkInfoCommand);
    }
    far.id.guid = guid.value_or(0);
    return far;
  }

  // A label such as 1/17/2[  ] names a cage, and which port that is depends on the switch's model and
  // profile.
  void refuse_port_label(std::string_view end) const {
    end = end.substr(0, end.rfind('['));
    const std::string_view word = end.substr(end.find_last_of(" \t") + 1);
    if (word.find('/') != std::string_view::npos) {
      lines_.fail(fmt::format(
          "{} is a port's label and not its number; from ibdiagnet, give ibdiagnet2.ibnetdiscover",
          excerpt(word)));
    }
  }

  // The default layout has no GUID for a far end, so each row is paired with the one that mirrors it. LIDs
  // can be unassigned or stale, in which case the descriptions decide.
  void find_far_guids() {
    using Numbers = std::tuple<Lid, uint8_t, Lid, uint8_t>;
    const auto numbers = [](const RowEnd& from, const RowEnd& to) {
      return Numbers{from.lid, from.id.number, to.lid, to.id.number};
    };
    using Descriptions = std::pair<std::string_view, std::string_view>;
    std::map<Numbers, std::multimap<Descriptions, const PortRow*>> links;
    std::set<PortId> listed;
    for (const PortRow& row : rows_) {
      // A repeated port is refused later, by its real cause.
      if (row.far && listed.insert(row.near.id).second) {
        links[numbers(row.near, *row.far)].emplace(Descriptions{row.near.description, row.far->description},
                                                   &row);
      }
    }
    for (PortRow& row : rows_) {
      if (!row.far) {
        continue;
      }
      const auto& mirrors = links[numbers(*row.far, row.near)];
      auto [first, last] = mirrors.size() == 1
                               ? std::pair(mirrors.begin(), mirrors.end())
                               : mirrors.equal_range({row.far->description, row.near.description});
      // Between two adapters without LIDs, a row can look like its own mirror.
      if (first != last && first->second == &row) {
        ++first;
      }
      if (first == last) {
        refuse_unlisted_end(row.line, *row.far);
      }
      row.far->id.guid = first->second->near.id.guid;
      if (++first != last && (first->second != &row || ++first != last)) {
        lines_.fail_at(
            row.line,
            fmt::format(
                "several ports have the other end's LID, number and name; save it again with '{} > FILE'",
                kLinkInfoCommand));
      }
    }
  }

  [[noreturn]] void refuse_unlisted_end(size_t line, const RowEnd& far) const {
    const bool only_switches = std::all_of(rows_.begin(), rows_.end(),
                                           [](const PortRow& row) { return row.kind == NodeKind::kSwitch; });
    lines_.fail_at(
        line, fmt::format("the link's other end, port {} of {}, is not listed, so the file is cut off or "
                          "shows only {}; save it again with '{} > FILE'",
                          far.id.number, excerpt(far.description),
                          only_switches ? "switches, and lacks the adapters' GUIDs" : "a part of the fabric",
                          kLinkInfoCommand));
  }

  // --line gives no node's type, but only a switch has one GUID for several ports, or a high port number.
  void find_switches() {
    std::map<Guid, size_t> port_counts;
    for (const PortRow& row : rows_) {
      ++port_counts[row.near.id.guid];
    }
    for (PortRow& row : rows_) {
      row.kind = port_counts[row.near.id.guid] > 1 || row.near.id.number > kMostAdapterPorts
                     ? NodeKind::kSwitch
                     : NodeKind::kAdapter;
    }
  }

  // With --line --switches-only, the switches' rows say all that the adapters' rows would. If any adapter is
  // listed, or a missing node could be a switch, the file is cut off instead, and is left to be refused.
  void add_unlisted_adapters() {
    std::map<Guid, bool> is_switch;
    for (const PortRow& row : rows_) {
      if (row.kind != NodeKind::kSwitch) {
        return;
      }
      is_switch[row.near.id.guid] = true;
    }
    std::vector<PortRow> adapters;
    for (const PortRow& row : rows_) {
      if (!row.far) {
        continue;
      }
      const auto [node, is_new] = is_switch.try_emplace(row.far->id.guid, false);
      if (node->second) {
        continue;
      }
      if (!is_new || row.far->id.number > kMostAdapterPorts) {
        return;
      }
      adapters.push_back({.line = row.line, .near = *row.far, .far = row.near, .rate = row.rate});
    }
    rows_.insert(rows_.end(), adapters.begin(), adapters.end());
  }

  LineReader lines_;
  std::vector<PortRow> rows_;
  std::optional<PortRow> heading_;
  bool has_headings_ = false;
};

}  // namespace

std::optional<Topology> parse_iblinkinfo(std::string_view text, std::string_view file_name) {
  return LinkInfoReader(text, file_name).read();
}

}  // namespace ibscope
