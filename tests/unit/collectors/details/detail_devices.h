#pragma once

#include <gtest/gtest.h>

#include <set>

#include "collectors/details/collector.h"
#include "tests/support/published_sweep.h"

namespace ibscope::test {

// The small fabric, with devices that have every optional attribute unless a test says otherwise.
class DetailDevices : public ::testing::Test, public Rig {
 protected:
  static constexpr uint16_t kReceiveErrors = 0x15;
  static constexpr uint16_t kDiscards = 0x16;
  static constexpr uint16_t kVlWait = 0x1C;
  static constexpr uint16_t kFec = 0x1F;
  static constexpr uint16_t kPortInfoExtended = 0x33;
  static constexpr uint16_t kSlTransmit = 0x36;
  static constexpr uint16_t kSlReceive = 0x37;
  static constexpr PortId kUplink{small::kLeft, 8};
  static constexpr PortId kHost{small::kHostB, 1};

  using OfDevice = std::pair<Guid, uint16_t>;

  DetailDevices() {
    small::build(fabric);
    fabric.on_reply = [this](fake::Exchange& exchange) { answer(exchange); };
  }

  template <typename T>
  void put(PortId port, uint16_t attribute, size_t offset, T value) {
    write_be(stored_[{port, attribute}], offset, value);
  }

  void start_details(const FlagValues& flags = {}) {
    publish_topology();
    start(collectors::details_collector(), flags);
  }

  // A minute passes, a sweep is published and the collector runs.
  Scrape next_run() {
    clock.advance(std::chrono::minutes(1));
    asked.clear();
    publish_sweep(*this);
    return scrape("details");
  }

  std::map<PortId, uint16_t> fec_modes;  // Reed-Solomon where not given.
  std::set<OfDevice> refused;
  std::set<OfDevice> ignored;
  std::set<PortId> rejected_ports;
  std::map<OfDevice, size_t> asked;  // In the last run.

  void answer(fake::Exchange& exchange) {
    const bool smp = exchange.mad_class() == MadClass::kSubnet;
    const OfDevice subject{exchange.node->guid, exchange.attribute()};
    if (smp && exchange.attribute() != kPortInfoExtended) {
      return;
    }
    ++asked[subject];
    exchange.lost = ignored.contains(subject);
    const PortId port{subject.first,
                      smp ? static_cast<uint8_t>(exchange.modifier()) : exchange.port_select()};
    exchange.set_status(refused.contains(subject) ? 0x0C : rejected_ports.contains(port) ? 0x1C : 0);
    if (smp) {
      write_be<uint32_t>(exchange.reply_data(), 0, 1);
      write_be(exchange.reply_data(), 4, fec_modes.try_emplace(port, 2).first->second);
    } else if (const auto data = stored_.find({port, subject.second}); data != stored_.end()) {
      std::copy(data->second.begin() + 4, data->second.end(), exchange.reply_data().begin() + 4);
    }
  }

 private:
  std::map<std::pair<PortId, uint16_t>, std::array<uint8_t, 192>> stored_;
};

}  // namespace ibscope::test
