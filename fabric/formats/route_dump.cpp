// Each layout has a header for each switch, and then a row for each LID, whose port is decimal:
//
//   Unicast lids [0x0-0x91] of switch Lid 56 guid 0xG (name):      dump_fts, ibroute and opensm-lfts.dump
//   0x0001 018 : (Channel Adapter portguid 0xG: 'name')
//   145 valid lids dumped
//
//   dump_ucast_routes: Switch 0xG                                  opensm.fdbs and ibdiagnet2.fdbs
//   0x0002 : 003  : 01   : yes
//
// A LID without a row has no route. But a table may have been cut short, so that holds beyond its last row
// only if the closing line is there.

#include "fabric/formats/route_dump.h"

#include <algorithm>

#include "fabric/formats/line_reader.h"
#include "support/file.h"
#include "support/words.h"

namespace ibscope {
namespace {

constexpr size_t kLargestRouteDump = size_t{512} << 20;
constexpr Lid kHighestUnicastLid = 0xBFFF;

// Returns the number in the word that follows `mark`.
std::optional<uint64_t> number_after(std::string_view line, std::string_view mark) {
  const size_t start = line.find(mark);
  if (start == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view rest = trim(line.substr(start + mark.size()));
  return parse_decimal_or_hex(rest.substr(0, rest.find_first_of(" \t:)")));
}

// Turns tabs and runs of spaces into one space.
std::string single_spaced(std::string_view line) {
  std::string text;
  while (!line.empty()) {
    text.append(take_word(line)) += ' ';
  }
  return text;
}

class RouteDumpParser {
 public:
  RouteDumpParser(std::string_view text, std::string_view file_name) : lines_(text, file_name) {}

  RouteDump parse() && {
    while (lines_.next()) {
      // What starts first in the line counts, since a node's name may look like anything.
      if (!lines_.read_past_prefix([this](std::string_view line) {
            return line.starts_with("Unicast") ? read_heading(line) : read_row(line);
          })) {
        read_heading(lines_.line());
      }
    }
    end_table(false);
    for (const auto& [guid, table] : tables_) {
      if (table->size() > 0) {
        dump_.tables.by_switch.emplace(guid, table);
      }
    }
    if (dump_.tables.by_switch.empty()) {
      lines_.fail_at(1, fmt::format("the file {}; save them with 'dump_fts > FILE', as root",
                                    lines_.number() == 0 ? "is empty, and has no forwarding tables"
                                                         : "has no unicast forwarding tables"));
    }
    return std::move(dump_);
  }

 private:
  // The rows of one switch.
  struct Section {
    ForwardingTable* table = nullptr;  // Null for rows that are skipped.
    Lid first = 0;
    Lid top = 0;  // As the header gives it.
    std::optional<Lid> highest_row = {};
  };

  bool read_heading(std::string_view any_line) {
    constexpr size_t kLongestHeading = 1000;
    const std::string line = single_spaced(any_line.substr(0, kLongestHeading));
    const auto has = [&](std::string_view mark) { return line.find(mark) != std::string::npos; };
    if (constexpr std::string_view kMark = "Unicast lids "; has(kMark)) {
      start_table(number_after(line, " guid "));
      read_range(std::string_view(line).substr(line.find(kMark) + kMark.size()));
    } else if (has("dump_ucast_routes:")) {
      start_table(number_after(line, " Switch "));
    } else if (has("Multicast mlids") || number_after(line, "PLFT_NUM:").value_or(0) > 0) {
      // Which ports use a private table beyond the first is not in the file.
      end_table(false);
      section_ = Section{nullptr};
    } else if (has(" lids dumped")) {
      end_table(true);
    } else {
      return false;
    }
    return true;
  }

  void start_table(std::optional<Guid> guid) {
    if (!guid) {
      lines_.fail("the heading of a table lacks its switch's GUID; are the lines wrapped or cut off?");
    }
    end_table(false);
    std::shared_ptr<ForwardingTable>& table = tables_[*guid];
    if (!table) {
      table = std::make_shared<ForwardingTable>();
    }
    section_ = Section{table.get()};
  }

  void read_range(std::string_view text) {
    const std::string_view range = take_enclosed(text, '[', ']').value_or("");
    const size_t dash = range.find('-');
    const std::optional<uint64_t> first = parse_decimal_or_hex(range.substr(0, dash));
    const std::optional<uint64_t> top = parse_decimal_or_hex(range.substr(dash + 1));
    if (!section_ || !first || !top || dash == std::string_view::npos) {
      lines_.fail(fmt::format("expected a range of LIDs such as [0x0-0x91], but found {}", excerpt(range)));
    }
    section_->first = static_cast<Lid>(std::min<uint64_t>(*first, kHighestUnicastLid));
    section_->top = static_cast<Lid>(std::min<uint64_t>(*top, kHighestUnicastLid));
    // dump_fts and ibroute, which write the range in hex, can miss a top LID that starts a block.
    if (has_hex_prefix(range) && section_->top > 0 && section_->top % 64 == 0) {
      --section_->top;
    }
  }

  bool read_row(std::string_view line) {
    constexpr size_t kLidLength = 6;
    const std::string_view word = line.substr(0, line.find_first_of(" \t:"));
    const std::optional<uint64_t> lid =
        word.size() == kLidLength && has_hex_prefix(word) ? parse_decimal_or_hex(word) : std::nullopt;
    if (!lid) {
      return false;
    }
    if (*lid > kHighestUnicastLid || (section_ && section_->table == nullptr)) {
      return true;
    }
    std::string_view rest = trim(line.substr(word.size()));
    take_prefix(rest, ":");
    const std::string_view port = rest.substr(0, rest.find_first_of(" \t:"));
    const std::optional<uint64_t> exit =
        port == "UNREACHABLE" ? ForwardingTable::kNoRoute : parse_unsigned(port);
    // A port has three digits, so a file that ends amid them would give another port.
    if (!lines_.terminated() && port == rest && (!exit || port.size() < 3)) {
      lines_.fail("the file is cut off in this row; save it again");
    }
    if (!exit || *exit > UINT8_MAX) {
      lines_.fail(fmt::format("expected a port from 0 to 255 after the LID, but found {}", excerpt(rest)));
    }
    add_entry(static_cast<Lid>(*lid), static_cast<uint8_t>(*exit));
    if (const std::optional<uint64_t> guid = number_after(rest, "portguid"); guid && lines_.terminated()) {
      dump_.port_guids.try_emplace(static_cast<Lid>(*lid), *guid);
    }
    return true;
  }

  void add_entry(Lid lid, uint8_t exit) {
    if (!section_) {
      lines_.fail("this row has no heading that names its switch; is a part of the file missing?");
    }
    if (section_->table->exit_for(lid).value_or(exit) != exit) {
      lines_.fail(fmt::format(
          "LID {:#06x} already has another port on this switch; give one dump, not several", lid));
    }
    section_->table->set(lid, exit);
    section_->highest_row = std::max(lid, section_->highest_row.value_or(0));
  }

  void end_table(bool closed) {
    const std::optional<Section> section = std::exchange(section_, std::nullopt);
    if (!section || section->table == nullptr || (!closed && !section->highest_row)) {
      return;
    }
    const Lid last = std::max(section->highest_row.value_or(0), closed ? section->top : Lid{0});
    entries_ += last + size_t{1};
    if (entries_ > kMostTableEntries) {
      lines_.fail(fmt::format("the tables are over the limit of {}", count_of(kMostTableEntries, "route")));
    }
    for (Lid lid = section->first; lid <= last; ++lid) {
      if (!section->table->exit_for(lid)) {
        section->table->set(lid, ForwardingTable::kNoRoute);
      }
    }
    // The copy has no spare capacity.
    *section->table = ForwardingTable(*section->table);
  }

  LineReader lines_;
  std::map<Guid, std::shared_ptr<ForwardingTable>> tables_;
  std::optional<Section> section_;
  size_t entries_ = 0;
  RouteDump dump_;
};

}  // namespace

RouteDump parse_route_dump(std::string_view text, std::string_view file_name) {
  return RouteDumpParser(text, file_name).parse();
}

RouteDump load_route_dump(const std::string& path) {
  return parse_route_dump(read_text_file(path, kLargestRouteDump), path);
}

}  // namespace ibscope
