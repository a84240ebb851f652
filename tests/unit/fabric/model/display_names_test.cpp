#include "fabric/model/display_names.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace ibscope {
namespace {

constexpr const char* kFactorySwitch = "Infiniscale-IV Mellanox Technologies";
constexpr const char* kFactoryAdapter = "MT4129 ConnectX7   Mellanox Technologies";

class DisplayNames : public testing::Test {
 protected:
  Node& add(Guid guid, const std::string& description, NodeKind kind = NodeKind::kSwitch) {
    return nodes.emplace_back(
        Node{.guid = guid, .kind = kind, .description = description, .name = description});
  }
  void link(PortId one, PortId other, LinkStatus status = LinkStatus::kUp) {
    ports.push_back({.id = one, .link = status, .peer = other});
    ports.push_back({.id = other, .link = status, .peer = one});
  }
  Topology named() const { return with_display_names({nodes, ports}); }
  std::string words(Guid guid) const {
    const Topology topology = named();
    return node_words(topology.nodes()[topology.find_node(guid).value()]);
  }

  std::vector<Node> nodes;
  std::vector<Port> ports;
};

TEST_F(DisplayNames, OnlyASharedFactoryOrEmptyNameChanges) {
  add(0x2c90300a00010, "leaf");
  add(0x2c90300a00020, "leaf");
  add(0x2c90300a00030, "spine");
  add(0x2c90300a00040, kFactorySwitch);
  add(0x2c90300a00050, "");
  add(0x2c90300a00060, kFactorySwitch).name = "HCA-room switch";

  EXPECT_EQ(words(0x2c90300a00010), "leaf [a00010]");
  EXPECT_EQ(words(0x2c90300a00020), "leaf [a00020]");
  EXPECT_EQ(words(0x2c90300a00030), "spine");
  EXPECT_EQ(words(0x2c90300a00040), "Infiniscale-IV Mellanox Technologies [a00040]");
  EXPECT_EQ(words(0x2c90300a00050), "0x0002c90300a00050");
  EXPECT_EQ(words(0x2c90300a00060), "HCA-room switch");
  EXPECT_EQ(named().nodes()[0].name, "leaf");
}

TEST_F(DisplayNames, TheEndOfAGuidIsAsLongAsItTakesToFindOneNode) {
  add(0x0002c90300a00010, "leaf");
  add(0x0002c90400a00010, "spine");
  add(0x1002c90400a00020, "leaf");
  add(0x2002c90400a00020, "leaf");

  EXPECT_EQ(words(0x0002c90300a00010), "leaf [300a00010]");
  EXPECT_EQ(words(0x1002c90400a00020), "leaf [1002c90400a00020]");
}

TEST_F(DisplayNames, ANameIsPlainAgainOnceItsNamesakeHasGone) {
  add(1, "leaf");
  add(2, "leaf");
  nodes = {named().nodes()[0]};

  EXPECT_EQ(words(1), "leaf");
}

TEST_F(DisplayNames, SwitchesThatDifferOnlyInTheirModelShareAName) {
  add(1, "MF0;ib1:SX6036/U1");
  add(2, "MF0;ib1:MQM8700/U1");
  add(3, "MF0;director:CS7500/L01/U1");
  add(4, "MF0;director:CS7500/L02/U1");

  EXPECT_EQ(words(1), "MF0;ib1:SX6036/U1 [000001]");
  EXPECT_EQ(words(3), "MF0;director:CS7500/L01/U1");
}

TEST_F(DisplayNames, AHostCannotPassForAnotherNode) {
  add(1, "leaf");
  add(2, "leaf");
  add(3, "leaf [000001]", NodeKind::kAdapter);
  add(4, "rack [12]");

  EXPECT_EQ(words(3), "leaf [000001] [000003]");
  EXPECT_EQ(words(4), "rack [12]");
}

TEST_F(DisplayNames, AnUnnamedAdapterIsToldByItsSwitchPortOnceInASentence) {
  add(1, "leaf-1");
  add(0xabc, kFactoryAdapter, NodeKind::kAdapter);
  link({1, 3}, {0xabc, 1});
  link({1, 4}, {0xabc, 2});
  const Topology topology = named();
  const auto port = [&](PortId id) { return topology.find_port(id).value(); };

  EXPECT_EQ(words(0xabc), "adapter on leaf-1 port 3 [000abc]");
  EXPECT_EQ(port_words(topology, port({0xabc, 1})), "adapter on leaf-1 port 3 [000abc]");
  EXPECT_EQ(port_words(topology, port({0xabc, 2})), "adapter on leaf-1 port 3 [000abc] port 2");
  EXPECT_EQ(port_and_peer_words(topology, port({1, 3})), "leaf-1 port 3 (to adapter [000abc] port 1)");
  EXPECT_EQ(link_words(topology, port({0xabc, 1})), "adapter [000abc] port 1 to leaf-1 port 3");
}

TEST_F(DisplayNames, AnAdapterHangsOnALinkThatIsUpBeforeOneThatIsRemembered) {
  add(1, kFactorySwitch);
  add(2, "", NodeKind::kAdapter);
  add(3, "localhost mlx5_0", NodeKind::kAdapter);
  add(4, kFactoryAdapter, NodeKind::kAdapter);
  link({1, 1}, {2, 1}, LinkStatus::kDown);
  link({1, 2}, {2, 2});
  link({1, 3}, {3, 1}, LinkStatus::kDown);
  link({4, 1}, {3, 2});

  EXPECT_EQ(words(2), "adapter on Infiniscale-IV Mellanox Technologies [000001] port 2 [000002]");
  EXPECT_EQ(words(3), "adapter on Infiniscale-IV Mellanox Technologies [000001] port 3 [000003]");
  EXPECT_EQ(words(4), "MT4129 ConnectX7   Mellanox Technologies [000004]");
}

TEST_F(DisplayNames, NoTwoNodesAreCalledAlike) {
  // Few bits vary, so that many GUIDs end alike.
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int count = 0; count < 5000; ++count) {
    add(random() & 0x8101010113000011, count % 2 == 0 ? "leaf" : kFactorySwitch);
  }
  const Topology topology = named();
  std::set<std::string> ends;
  for (const Node& node : topology.nodes()) {
    ends.insert(node.display_name.substr(node.display_name.rfind('[')));
  }

  EXPECT_GT(topology.nodes().size(), 500U);
  EXPECT_EQ(ends.size(), topology.nodes().size());
}

}  // namespace
}  // namespace ibscope
