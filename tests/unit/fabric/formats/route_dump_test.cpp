#include "fabric/formats/route_dump.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "support/file.h"
#include "support/text.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope {
namespace {

constexpr std::string_view kDumpHeading = "Unicast lids [0x0-0x5] of switch Lid 4 guid 0x1000 (left):\n";

std::string dump_sample(const std::string& name) {
  return read_file(test::source_path("tests/fuzz/seeds/route_dump/" + name), 4096);
}

// The exits of LIDs 1 to 6 on switch 0x1000: "-" for no route, and "?" for unknown.
std::string exits_in(const RouteDump& dump) {
  std::string text;
  for (Lid lid = 1; lid <= 6; ++lid) {
    const std::optional<uint8_t> exit = dump.tables.by_switch.at(0x1000)->exit_for(lid);
    text += exit ? (exit == ForwardingTable::kNoRoute ? "-" : std::to_string(*exit)) : "?";
    text += lid < 6 ? " " : "";
  }
  return text;
}

std::string exits_in(const std::string& text) {
  return exits_in(parse_route_dump(text, "dump"));
}

TEST(RouteDump, EveryLayoutGivesTheSameTableHoweverItWasSaved) {
  const test::TempDir dir;
  for (const char* name : {"dump_fts", "opensm-lfts", "opensm-fdbs", "ibdiagnet-fdbs"}) {
    const std::string plain = dump_sample(name);
    std::string windows = "\xEF\xBB\xBF";
    std::string logged = "root@sm:~# dump_fts\n";
    for (const std::string_view line : split_lines(plain)) {
      windows.append(line) += "\r\n";
      logged += fmt::format("[12:00:01] sm1: \x1b[0m{}\n", line);
    }
    for (const std::string& text : {plain, windows, logged, plain + plain, std::string(trim(plain))}) {
      EXPECT_EQ(exits_in(load_route_dump(dir.write("dump", text))), "10 - 8 0 - ?") << text;
    }
  }
}

TEST(RouteDump, RowsSayWhoHadEachLid) {
  for (const char* name : {"dump_fts", "opensm-lfts"}) {
    EXPECT_EQ(parse_route_dump(dump_sample(name), name).port_guids,
              (std::map<Lid, Guid>{{1, 0x101}, {3, 0x301}, {4, 0x1000}}));
  }
}

TEST(RouteDump, WhatWasNotDumpedIsUnknown) {
  EXPECT_EQ(exits_in(std::string(kDumpHeading) + "0x0002 001\nibroute: iberror: failed\n"), "- 1 ? ? ? ?");
  EXPECT_EQ(
      exits_in(
          "Unicast lids [0x3-0x4] of switch Lid 4 guid 0x1000 (left):\n0x0004 000\n1 valid lids dumped\n"),
      "? ? - 0 ? ?");
  const RouteDump dump = parse_route_dump(
      "Unicast lids [0x0-0x40] of switch Lid 4 guid 0x1000 (left):\n0x0004 000\n1 valid lids dumped\n",
      "dump");
  EXPECT_EQ(dump.tables.by_switch.at(0x1000)->exit_for(0x3f), ForwardingTable::kNoRoute);
  EXPECT_EQ(dump.tables.by_switch.at(0x1000)->exit_for(0x40), std::nullopt);
}

TEST(RouteDump, SaysWhatIsWrong) {
  const std::string heading(kDumpHeading);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "dump:1: the file is empty"},
      {"ibwarn: mad_rpc_open_port: can't open UMAD port\n", "has no unicast forwarding tables"},
      {heading, "has no unicast forwarding tables"},
      {"\x1f\x8b\x08", "compressed with gzip"},
      {"0x0001 001\n", "dump:1: this row has no heading"},
      {"Unicast lids [0x0-0x5] of switch Lid 4\nguid 0x1000\n", "lacks its switch's GUID"},
      {"Unicast lids [5] of switch Lid 4 guid 0x1000\n", "expected a range of LIDs"},
      {heading + "0x0001 256\n", "dump:2: expected a port from 0 to 255"},
      {heading + "0x0001 01", "dump:2: the file is cut off"},
      {heading + "0x0001 001\n" + heading + "0x0001 002\n", "dump:4: LID 0x0001 already has another port"}};
  for (const auto& bad : cases) {
    EXPECT_ERROR(parse_route_dump(bad.first, "dump"), bad.second) << bad.first;
  }
}

TEST(RouteDump, HasLimits) {
  const test::TempDir dir;
  std::filesystem::resize_file(dir.write("huge", ""), (size_t{512} << 20) + 1);
  EXPECT_ERROR(load_route_dump(dir.path("huge")), "larger than the limit of 512 MB");

  std::string text;
  for (int guid = 1; guid <= 5462; ++guid) {
    text += fmt::format("Unicast lids [0xbfff-0xbfff] of switch Lid 1 guid {:#x} (s):\n0xbfff 001\n", guid);
  }
  EXPECT_ERROR(parse_route_dump(text, "dump"), "over the limit of 268,435,456 routes");
}

}  // namespace
}  // namespace ibscope
