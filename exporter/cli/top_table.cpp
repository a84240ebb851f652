#include "exporter/cli/top_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/words.h"

namespace ibscope::cli {
namespace {

constexpr size_t kColumnGap = 2;
constexpr size_t kNarrowestName = 12;
constexpr size_t kRoomForNotes = 16;
// A server can send any name, and every row is padded to the longest.
constexpr size_t kWidestCell = 100;

struct TopColumn {
  std::string_view heading;
  bool numeric;
  std::string (*cell)(const PortLine&);
  size_t width = 0;
};

std::string spaced(std::string word) {
  std::replace(word.begin(), word.end(), '_', ' ');
  return word;
}

std::string rate_cell(std::optional<double> rate) {
  return rate ? format_byte_rate(*rate) : "-";
}

std::string stall_cell(const PortLine& port) {
  if (port.stall) {
    return format_share(*port.stall, 1);
  }
  if (port.wait_stuck) {
    return "stuck";
  }
  return port.wait_ticks ? format_magnitude(*port.wait_ticks) + "/s" : "-";
}

std::string role_note(const PortLine& port) {
  if (port.held_up && port.role != "victim") {
    return "held up";
  }
  // Nearly every busy adapter waits a little, and its ticks say more than this word would.
  const bool plain = port.role == "none" || (port.role == "suspected_victim" && port.wait_ticks);
  return plain ? "" : spaced(port.role);
}

std::string notes_cell(const PortLine& port) {
  std::vector<std::string> notes;
  if (port.times_peers) {
    // Peers that hardly wait make any figure possible.
    notes.push_back(*port.times_peers < 1000 ? fmt::format("{:.0f}x its peers", *port.times_peers)
                                             : "1000x+ its peers");
  }
  if (std::string role = role_note(port); !role.empty()) {
    notes.push_back(std::move(role));
  }
  for (const auto& [applies, note] : {std::pair{port.down, port.rail_down ? "broken rail" : "down"},
                                      {port.degraded, "degraded"},
                                      {port.errors_rising, "errors"},
                                      {port.others_stuck, "stuck counter"}}) {
    if (applies) {
      notes.emplace_back(note);
    }
  }
  notes.insert(notes.end(), port.error_totals.begin(), port.error_totals.end());
  if (!port.jobs.empty()) {
    notes.push_back("job " + first_few(port.jobs));
  }
  return fmt::format("{}", fmt::join(notes, ", "));
}

std::vector<TopColumn> measure_columns(const PortTable& table) {
  std::vector<TopColumn> columns{
      {table.local ? "DEVICE" : "NODE", false, [](const PortLine& port) { return port.name; }},
      {"PORT", true, [](const PortLine& port) { return std::to_string(port.number); }},
      {"SENDS TO", false, [](const PortLine& port) { return port.peer.empty() ? "-" : port.peer; }},
      {"LINK", false, [](const PortLine& port) { return port.rate.empty() ? "-" : port.rate; }},
      {"TRANSMIT", true, [](const PortLine& port) { return rate_cell(port.transmit); }, 9},
      {"RECEIVE", true, [](const PortLine& port) { return rate_cell(port.receive); }, 9},
      {"BUSY", true,
       [](const PortLine& port) { return port.utilisation ? format_share(*port.utilisation) : "-"; }},
      {"STALL", true, stall_cell},
      {"NOTES", false, notes_cell}};
  std::erase_if(columns,
                [&](const TopColumn& column) { return table.local && column.heading == "SENDS TO"; });
  for (TopColumn& column : columns) {
    column.width = std::max(column.width, column.heading.size());
    for (const PortLine& port : table.ports) {
      column.width = std::max(column.width, std::min(width_of(column.cell(port)), kWidestCell));
    }
  }
  return columns;
}

// Narrows the table to `width`: drops the least useful columns, then shortens names, then drops more columns.
void fit_columns(std::vector<TopColumn>& columns, size_t width) {
  const auto too_wide = [&] {
    size_t needed = std::min(columns.back().width, kRoomForNotes);
    for (size_t index = 0; index + 1 < columns.size(); ++index) {
      needed += columns[index].width + kColumnGap;
    }
    return needed > width;
  };
  const auto drop_if_too_wide = [&](std::string_view heading) {
    if (too_wide()) {
      std::erase_if(columns, [&](const TopColumn& column) { return column.heading == heading; });
    }
  };
  drop_if_too_wide("LINK");
  drop_if_too_wide("RECEIVE");
  while (too_wide()) {
    const auto widest = std::max_element(
        columns.begin(), columns.end() - 1,
        [](const TopColumn& one, const TopColumn& other) { return one.width < other.width; });
    if (widest->width <= kNarrowestName) {
      break;
    }
    --widest->width;
  }
  drop_if_too_wide("TRANSMIT");
  drop_if_too_wide("SENDS TO");
}

// Cuts a cell before the end of a GUID in brackets, if it has one: that is what tells namesakes apart.
std::string cut_cell(std::string_view text, size_t width) {
  const size_t tag = text.rfind(" [");
  if (tag == std::string_view::npos || width_of(text) <= width || width_of(text.substr(tag)) > width) {
    return cut_to(text, width);
  }
  const std::string_view kept = text.substr(tag + 1);
  return cut_to(text.substr(0, tag + 1), width - width_of(kept)).append(kept);
}

std::string table_row(const std::vector<TopColumn>& columns, const auto& text_of) {
  std::string row;
  for (const TopColumn& column : columns) {
    const std::string text = cut_cell(text_of(column), column.width);
    const std::string padding(column.width - width_of(text), ' ');
    row.append(column.numeric ? padding + text : text + padding).append(kColumnGap, ' ');
  }
  row.erase(row.find_last_not_of(' ') + 1);
  return row;
}

Style style_of(const PortLine& port) {
  if (port.role == "root") {
    return Style::kAlarm;
  }
  const bool odd =
      port.role == "victim" || port.held_up || port.times_peers || port.degraded || port.errors_rising;
  return odd ? Style::kCaution : Style::kPlain;
}

std::string title_of(const TopFrame& frame) {
  const PortTable& table = frame.table;
  std::string rates = table.interval ? fmt::format("rates over {:.1f} s", *table.interval) : "no rates";
  if (table.interval && !table.origin) {
    rates += fmt::format(", {:.0f} s old", table.age.value_or(0));
  }
  return fmt::format("ibscope top  {}{}{}  {}  sort: {}", fabric_tag(table.fabric_name),
                     table.origin ? "" : frame.time + "  ",
                     count_of(table.port_count, table.local ? "local port" : "port"), rates, frame.order);
}

std::string root_headline(const RootLine& root) {
  std::string text = fmt::format("Congestion at {}: {}", root.place, spaced(root.cause));
  if (!root.pattern.empty()) {
    text += ", " + root.pattern;
  }
  if (root.utilisation_in_bursts) {
    text += fmt::format(", {} busy in bursts", format_share(*root.utilisation_in_bursts));
  }
  if (root.harm == "own_traffic") {
    text += ", a job's own traffic";
  } else if (root.harm == "other_jobs") {
    text += ", hurts other jobs";
  }
  return text;
}

void add_root(Lines& lines, const RootLine& root, bool with_advice, size_t width) {
  add_wrapped(lines, "", root_headline(root), width, root.actionable ? Style::kAlarm : Style::kPlain);
  if (!root.held_hosts.empty()) {
    const std::string jobs =
        fmt::format(", of job{} {}", root.held_jobs.size() == 1 ? "" : "s", first_few(root.held_jobs));
    lines.push_back(
        {fmt::format("  Holds up {}{}.", first_few(root.held_hosts), root.held_jobs.empty() ? "" : jobs)});
  }
  if (!root.destination_hosts.empty()) {
    lines.push_back(
        {fmt::format("  Static routes through it lead to {}.", first_few(root.destination_hosts))});
  }
  if (with_advice) {
    add_wrapped(lines, "  ", root.advice, width, Style::kPlain);
  }
}

void add_congestion(Lines& lines, const RootList& list, bool collectors_work, size_t width) {
  const size_t confirmed = list.root_count - std::min(list.root_count, list.suspected_root_count);
  size_t shown = 0;
  for (const RootLine& root : list.roots) {
    if (!root.suspected) {
      // Only the first root gets its advice, since more would crowd out the table.
      add_root(lines, root, shown++ == 0, width);
    }
  }
  if (confirmed > shown) {
    lines.push_back({fmt::format("And {}: see ibscope check.", count_of(confirmed - shown, "more root"))});
  }
  if (list.suspected_root_count > 0) {
    lines.push_back(
        {fmt::format("Congestion may start at {}: see ibscope check.",
                     count_of(list.suspected_root_count, confirmed > 0 ? "other port" : "port"))});
  }
  if (list.unmeasured_ports > 0) {
    lines.push_back(
        {fmt::format("Waits cannot be measured on {}.", count_of(list.unmeasured_ports, "switch port")),
         Style::kCaution});
  }
  if (list.unpolled_ports > 0) {
    lines.push_back(
        {"Adapters are not polled, so congestion that only they feed is not seen.", Style::kCaution});
  }
  if (!list.failure.empty()) {
    add_wrapped(lines, "", "The congestion collector is failing: " + list.failure, width, Style::kAlarm);
    return;
  }
  if (!collectors_work || list.root_count + list.unmeasured_ports + list.unpolled_ports > 0) {
    return;
  }
  if (list.unmeasured_adapter_ports == 0) {
    lines.push_back({"No congestion found.", Style::kGood});
  } else {
    add_wrapped(lines, "",
                fmt::format("No congestion found at the switches. The stall of {} is unknown.",
                            count_of(list.unmeasured_adapter_ports, "adapter port")),
                width, Style::kPlain);
  }
}

}  // namespace

Lines draw_port_table(const PortTable& table, size_t width) {
  Lines lines;
  std::vector<TopColumn> columns = measure_columns(table);
  fit_columns(columns, width);
  lines.push_back(
      {table_row(columns, [](const TopColumn& column) { return column.heading; }), Style::kHeading});
  for (const PortLine& port : table.ports) {
    lines.push_back(
        {table_row(columns, [&](const TopColumn& column) { return column.cell(port); }), style_of(port)});
  }
  return lines;
}

Lines draw_top(const TopFrame& frame, size_t width) {
  Lines lines{{title_of(frame), Style::kHeading}};
  if (frame.table.origin) {
    add_wrapped(lines, "", origin_words(*frame.table.origin) + '.', width, Style::kCaution);
  }
  for (const std::string& trouble : frame.table.troubles) {
    add_wrapped(lines, "", trouble, width, Style::kAlarm);
  }
  if (frame.congestion) {
    add_congestion(lines, *frame.congestion, frame.table.troubles.empty(), width);
  } else if (!frame.why_no_congestion.empty() && frame.table.troubles.empty()) {
    lines.push_back({fmt::format("Congestion is not known: {}.", frame.why_no_congestion), Style::kCaution});
  }
  lines.emplace_back();

  const Lines rows = draw_port_table(frame.table, width);
  lines.insert(lines.end(), rows.begin(), rows.end());
  const std::string_view verb = frame.table.origin ? "was" : "is";
  if (frame.table.job_running == false) {
    lines.push_back({fmt::format("Job {} {} not running.", frame.job, verb), Style::kCaution});
  } else if (frame.table.port_count == 0) {
    lines.push_back({frame.table.job_running
                         ? fmt::format("Job {} {} running, but has no ports to show.", frame.job, verb)
                         : "No ports to show."});
  }
  for (Line& line : lines) {
    line.text = cut_to(line.text, width);
  }
  return lines;
}

}  // namespace ibscope::cli
