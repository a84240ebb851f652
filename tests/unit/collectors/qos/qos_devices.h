#pragma once

#include <gtest/gtest.h>

#include "collectors/qos/collector.h"
#include "tests/support/published_sweep.h"

namespace ibscope::test {

// A port's QoS settings, in the codes of the wire.
struct WireQos {
  using Table = std::vector<std::array<uint8_t, 2>>;  // VL and weight.

  uint64_t sl_to_vl = 0x0123456701234567;
  std::map<uint8_t, uint64_t> sl_to_vl_by_input = {};
  Table high = {{0, 1}, {2, 8}};
  Table low = {};
  uint8_t high_limit = 255;
  uint8_t table_entries = 8;
  uint8_t vls_code = 4;
  uint8_t mtu_code = 4;
  uint8_t head_of_queue = 18;
  uint8_t vl_cap_code = 4;
};

// The small fabric with five more hosts on the left switch, and QoS tables on every port.
class QosDevices : public ::testing::Test, public Rig {
 protected:
  static constexpr size_t kLinkedPorts = 18;
  static constexpr PortId kEdge{small::kLeft, 2};
  static constexpr PortId kHost{small::kHostB, 1};

  QosDevices() {
    small::build(fabric);
    for (uint8_t port = 3; port <= 7; ++port) {
      const Guid guid = fabric.add_adapter(Guid{0x400} + 16 * Guid{port}, "extra mlx5_0").guid;
      fabric.link({guid, 1}, {small::kLeft, port});
    }
    fabric.on_reply = [this](fake::Exchange& exchange) { answer(exchange); };
  }

  void start_qos(const FlagValues& flags = {}) {
    publish_topology();
    start(collectors::qos_collector(), flags);
  }

  Scrape next_run() {
    clock.advance(std::chrono::minutes(10));
    return scrape("qos");
  }

  // The labels that pick the series of a port's profile.
  static LabelMap profile_of(const Scrape& seen, PortId port, LabelMap more = {}) {
    more["profile"] = seen.all("port_qos_info", at(port)).at(0).labels.at("profile");
    return more;
  }

  WireQos usual;
  std::map<PortId, WireQos> special;
  std::function<void(PortId, fake::Exchange&)> meddle = [](PortId, fake::Exchange&) {};

 private:
  void answer(fake::Exchange& exchange) {
    const uint32_t modifier = exchange.modifier();
    const PortId port{exchange.node->guid,
                      exchange.node->is_switch() ? static_cast<uint8_t>(modifier) : exchange.arrival_port};
    const WireQos& qos = special.contains(port) ? special[port] : usual;
    const std::span<uint8_t> data = exchange.reply_data();
    exchange.set_status(0);
    if (exchange.attribute() == 0x15) {
      data[36] = static_cast<uint8_t>(qos.mtu_code << 4);
      data[37] = static_cast<uint8_t>(qos.vl_cap_code << 4);
      data[43] = static_cast<uint8_t>(qos.vls_code << 4);
      data[38] = qos.high_limit;
      data[39] = data[40] = qos.table_entries;
      data[42] = 0xE0 | qos.head_of_queue;
    } else if (exchange.attribute() == 0x17) {
      const auto row = qos.sl_to_vl_by_input.find(static_cast<uint8_t>(modifier >> 8));
      write_be(data, 0, row == qos.sl_to_vl_by_input.end() ? qos.sl_to_vl : row->second);
    } else if (exchange.attribute() == 0x18) {
      write_block(qos, modifier >> 16, data);
    }
    meddle(port, exchange);
  }

  static void write_block(const WireQos& qos, uint32_t block, std::span<uint8_t> data) {
    WireQos::Table table = block >= 3 ? qos.high : qos.low;
    table.resize(qos.table_entries);
    // What lies beyond the table's end is undefined.
    table.resize(64, {1, 99});
    for (size_t entry = 0; entry < 32; ++entry) {
      std::copy_n(table[entry + (block % 2 == 0 ? 32 : 0)].begin(), 2, &data[2 * entry]);
    }
  }
};

}  // namespace ibscope::test
