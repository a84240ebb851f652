#include "fabric/discovery/raw_topology.h"

#include <gtest/gtest.h>

#include "fabric/discovery/walker.h"
#include "tests/support/errors.h"
#include "tests/support/rig.h"

namespace ibscope {
namespace {

class WalkTest : public testing::Test, public test::Rig {
 protected:
  static constexpr PortId kTrunk{test::small::kLeft, 8};

  WalkTest() { test::small::build(fabric); }

  std::optional<Port> walked(PortId id) {
    const Topology topology = context().fabric.walk({});
    const std::optional<size_t> index = topology.find_port(id);
    return index ? std::optional(topology.ports()[*index]) : std::nullopt;
  }

  void edit_records_of(Guid guid, const std::function<void(RawTopology::PortRecord&)>& edit) {
    fabric.on_walk = [guid, edit](RawTopology& raw) {
      for (RawTopology::PortRecord& record : raw.ports) {
        if (guid == 0 || record.node_guid == guid) {
          edit(record);
        }
      }
    };
  }
};

TEST_F(WalkTest, DecodesEverySpeedAtEveryWidth) {
  const std::map<std::string, double> gigabits_per_lane{{"SDR", 2},    {"DDR", 4},      {"QDR", 8},
                                                        {"FDR10", 10}, {"FDR", 13.636}, {"EDR", 25},
                                                        {"HDR", 50},   {"NDR", 100},    {"XDR", 200}};
  for (const auto& [speed, gigabits] : gigabits_per_lane) {
    for (const int lanes : {1, 2, 4, 8, 12}) {
      const std::string name = std::to_string(lanes) + "x" + speed;
      fabric.link(kTrunk, {test::small::kRight, 8}, parse_link_rate(name).value());
      const LinkRate rate = walked(kTrunk).value().rate.value();
      EXPECT_EQ(to_string(rate), name);
      EXPECT_NEAR(rate.bytes_per_second() * 8 / 1e9 / lanes, gigabits, 0.001);
    }
  }
}

TEST_F(WalkTest, BelievesExtendedSpeedsOnlyWhereTheMasksAllow) {
  fabric.link(kTrunk, {test::small::kRight, 8}, {Speed::kXdr, 4});
  const SmpData info = fake::port_info(fabric.node(kTrunk.guid), kTrunk.number);
  const auto speed_under = [&](PortCapabilities masks) {
    return PortLinkInfo::decode(info, masks, SmpData{}).rate->speed;
  };
  EXPECT_EQ(speed_under({0xC000, 0x0800}), Speed::kXdr);
  EXPECT_EQ(speed_under({0x4000, 0x0800}), Speed::kNdr);
  EXPECT_EQ(speed_under({0xC000, 0}), Speed::kNdr);
  EXPECT_EQ(speed_under({0, 0}), Speed::kQdr);
}

TEST_F(WalkTest, LeavesASpeedFromTheFutureUnknown) {
  edit_records_of(0, [](RawTopology::PortRecord& record) { record.port_info[56] = 2 << 5; });
  EXPECT_EQ(walked(kTrunk).value().rate, std::nullopt);
}

TEST_F(WalkTest, TakesTheSpeedFromTheEndThatGivesIt) {
  edit_records_of(kTrunk.guid, [](RawTopology::PortRecord& record) { record.port_info[62] = 0; });
  EXPECT_EQ(walked(kTrunk).value().rate, (LinkRate{Speed::kHdr, 4}));
}

TEST_F(WalkTest, TreatsAPortWithoutPortInfoAsUnseen) {
  edit_records_of(test::small::kHostB, [](RawTopology::PortRecord& record) { record.port_info = {}; });
  EXPECT_EQ(walked({test::small::kHostB, 1}), std::nullopt);
  const Port facing = walked({test::small::kLeft, 2}).value();
  EXPECT_TRUE(facing.link == LinkStatus::kUp && !facing.peer);
}

TEST_F(WalkTest, TellsTheKindsOfNodeApart) {
  fabric.node(test::small::kHostB).type = NodeInfo::kRouter;
  fabric.node(test::small::kHostC).device_id = 0xcf09;
  std::string kinds;
  for (const Topology topology = context().fabric.walk({}); const Node& node : topology.nodes()) {
    kinds.append(to_string(node.kind)) += ' ';
  }
  EXPECT_EQ(kinds, "adapter router aggregation switch switch ");
}

TEST_F(WalkTest, CrossesThePipeWholeOrNotAtAll) {
  const RawTopology raw = fabric.walk({}, {}, {});
  const std::string bytes = serialize(raw);
  EXPECT_TRUE(to_topology(raw_topology_from({.output = bytes})) == to_topology(raw));
  EXPECT_ERROR(raw_topology_from({.output = bytes.substr(0, bytes.size() / 2)}), "cut short");
  EXPECT_ERROR(raw_topology_from({.output = bytes + "x"}), "left over");
  EXPECT_ERROR(raw_topology_from({CommandResult::End::kSignalled, 11, bytes}), "signal 11");
  EXPECT_ERROR(raw_topology_from({CommandResult::End::kCutOff, 0, bytes}), "did not finish in time");
  EXPECT_ERROR(raw_topology_from({CommandResult::End::kExited, 1, "", "noise\nthe reason\n"}),
               "failed: the reason");
}

TEST_F(WalkTest, FailsRatherThanReportAFabricOfOneNode) {
  fabric.node(test::small::kLeft).m_key = 42;
  EXPECT_ERROR(context().fabric.walk({}), "--fabric.mkey-file");
}

}  // namespace
}  // namespace ibscope
