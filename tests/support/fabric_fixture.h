#pragma once

#include <gtest/gtest.h>

#include "tests/support/rig.h"

namespace ibscope::test {

// The topology and perf collectors on the small fabric. They start at the first walk or sweep.
class FabricFixture : public testing::Test, public Rig {
 protected:
  static constexpr Guid kSelf = small::kSelf;
  static constexpr Guid kLeft = small::kLeft;
  static constexpr Guid kRight = small::kRight;
  static constexpr PortId kHostB{small::kHostB, 1};
  static constexpr PortId kHostC{small::kHostC, 1};
  static constexpr PortId kToHostB{kLeft, 2};
  static constexpr PortId kToHostC{kRight, 1};
  static constexpr PortId kTrunk{kLeft, 8};
  static constexpr size_t kLinkedPorts = 8;
  static constexpr std::chrono::seconds kInterval{10};

  explicit FabricFixture(bool build_small = true);

  Scrape walk();
  // Lets an interval pass first, unless it is the first sweep.
  collectors::Collected try_sweep();
  Scrape sweep();
  void restart_exporter();

  static LabelMap node_labels(Guid guid) { return {{"guid", format_guid(guid)}}; }
  static LabelMap counter_at(PortId id, const std::string& counter) { return at(id, {{"counter", counter}}); }

  FlagValues topology_flags;
  FlagValues perf_flags;
  Duration last_sweep_took = {};

 private:
  void start_collectors();

  bool walking_ = false;
  bool sweeping_ = false;
};

}  // namespace ibscope::test
