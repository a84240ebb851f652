#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "collectors/routes/collector.h"
#include "fabric/routes/fabric_routes.h"
#include "health/checks/routes.h"
#include "health/run_checks.h"
#include "tests/support/rig.h"

namespace ibscope::test {

// Three leaves, with eight hosts each on ports 1 to 8 and two spines on 9 and 10. A spine's port N leads to
// leaf N-1. Host N has LID N+1 and is reached by spine N%2; the leaves have LIDs from 100, the spines from
// 200.
class RoutedTree : public testing::Test, public Rig {
 protected:
  using Kinds = std::vector<std::string>;

  static constexpr Guid host(int number) { return 0x10000 + 0x100 * number; }
  static constexpr Guid leaf(int number) { return 0x20000 + 0x100 * number; }
  static constexpr Guid spine(int number) { return 0x30000 + 0x100 * number; }
  static constexpr Lid lid_of_host(int number) { return static_cast<Lid>(number + 1); }
  static PortId id(Guid guid, int number) { return {guid, static_cast<uint8_t>(number)}; }

  RoutedTree() {
    for (int number = 0; number < 24; ++number) {
      fabric.add_adapter(host(number), fmt::format("node{} mlx5_0", number));
    }
    for (int number = 0; number < 2; ++number) {
      add_switch(spine(number), fmt::format("spine{}", number), static_cast<Lid>(200 + number));
    }
    for (int number = 0; number < 3; ++number) {
      add_switch(leaf(number), fmt::format("leaf{}", number), static_cast<Lid>(100 + number));
      fabric.link(id(leaf(number), 9), id(spine(0), number + 1));
      fabric.link(id(leaf(number), 10), id(spine(1), number + 1));
    }
    for (int number = 0; number < 24; ++number) {
      fabric.link(id(host(number), 1), id(leaf(number / 8), number % 8 + 1));
      route(lid_of_host(number), number, number % 2);
    }
    fabric.on_reply = [this](fake::Exchange& exchange) { answer(exchange); };
  }

  void add_switch(Guid guid, const std::string& name, Lid lid) {
    fabric.add_switch(guid, name, 12);
    fabric.set_lid({guid, 0}, lid);
    exits[guid][lid] = 0;
  }

  void route(Lid lid, int to_host, int by_spine) {
    for (int number = 0; number < 3; ++number) {
      exits[leaf(number)][lid] = number == to_host / 8 ? to_host % 8 + 1 : 9 + by_spine;
    }
    exits[spine(0)][lid] = exits[spine(1)][lid] = to_host / 8 + 1;
  }

  // The layouts are written out again, so that a mistake in the decoders shows.
  void answer(fake::Exchange& exchange) {
    if (exchange.mad_class() != MadClass::kSubnet || !exchange.node->is_switch()) {
      return;
    }
    const Guid guid = exchange.node->guid;
    const std::span<uint8_t> data = exchange.reply_data();
    ++asked[exchange.attribute()];
    if (exchange.attribute() == 0x12) {
      write_be(data, 6, top);
    } else if (exchange.attribute() == 0x19) {
      for (size_t entry = 0; entry < 64; ++entry) {
        const auto found = exits[guid].find(static_cast<Lid>(size_t{64} * exchange.modifier() + entry));
        data[entry] = static_cast<uint8_t>(found == exits[guid].end() ? 0xFF : found->second);
      }
    } else if (exchange.attribute() == 0xFF17 && exchange.modifier() == 4) {
      data[3] = adaptive.contains(guid) ? 0x13 : 0x11;
    } else if (exchange.attribute() == 0xFF20) {
      data[3] = adaptive.at(guid) ? 0x01 : 0x30;
    } else {
      return;
    }
    exchange.set_status(0);
    exchange.lost = ignored.contains({guid, exchange.attribute()});
  }

  // The tables as dump_fts prints them.
  std::string dump() {
    std::string text;
    for (const auto& [guid, table] : exits) {
      text += fmt::format("Unicast lids [0x0-{:#x}] of switch Lid 9 guid {:#018x} (a switch):\n", top, guid);
      for (const auto& [lid, exit] : table) {
        text += fmt::format("{:#06x} {:03}", lid, exit);
        text += lid <= 24
                    ? fmt::format(" : (Channel Adapter portguid {:#018x}: 'a host')\n", host(lid - 1) + 1)
                    : "\n";
      }
      text += fmt::format("{} valid lids dumped\n", table.size());
    }
    return text;
  }

  Scrape read(const FlagValues& flags = {}) {
    publish_topology();
    start(collectors::routes_collector(), flags);
    return scrape("routes");
  }

  health::Report report() {
    return health::run_checks(
        {.collectors = {{.name = "topology"}, {.name = "routes"}}, .results = results()}, {},
        std::array{health::routes_check()});
  }

  Kinds kinds() {
    Kinds found;
    for (const health::Finding& finding : report().findings) {
      found.push_back(finding.kind);
    }
    return found;
  }

  std::map<Guid, std::map<Lid, int>> exits;
  Lid top = 201;
  std::map<Guid, bool> adaptive;  // For the switches that can route so.
  std::set<std::pair<Guid, int>> ignored;
  std::map<int, size_t> asked;  // By attribute.
};

}  // namespace ibscope::test
