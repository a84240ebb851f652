#include "fabric/analysis/host_rule.h"

#include <gtest/gtest.h>

#include "support/error.h"

namespace ibscope {
namespace {

std::string host_by(std::string_view pattern, const std::string& description,
                    NodeKind kind = NodeKind::kAdapter) {
  return HostRule(std::string(pattern))
      .host_of({.kind = kind, .description = description, .name = description});
}

TEST(HostRule, TakesTheFirstWordWithoutItsDomain) {
  EXPECT_EQ(host_by(HostRule::kDefaultPattern, "gpu-017 mlx5_0"), "gpu-017");
  EXPECT_EQ(host_by(HostRule::kDefaultPattern, "io3.example.org HCA-1"), "io3");
}

TEST(HostRule, GivesNoHostForFactoryStringsOrOtherKinds) {
  EXPECT_EQ(host_by(".*", "MT4129 ConnectX7   Mellanox Technologies"), "");
  EXPECT_EQ(host_by(".*", "localhost HCA-1"), "");
  EXPECT_EQ(host_by(".*", "leaf-1", NodeKind::kSwitch), "");
  EXPECT_EQ(host_by(".*", "engine", NodeKind::kAggregation), "");
}

TEST(HostRule, KnowsTheFactoryDescriptionsOfOtherVendorsAndOfSwitches) {
  for (const char* factory :
       {"Voltaire 4036E IO gw-01", "Voltaire sLB-4018    Line 10  Chip 1 4700 #4700-B778", "ISR9024 Voltaire",
        "ISR2012/ISR2004 Voltaire sLB-2024", "SW-6IB4 Voltaire", "Qlogic Infiniband HCA",
        "QLogic 12200 GUID=0x00066a00e3000001", "Obsidian Longbow X100 - LBXR000001",
        "MT47396 Infiniscale-III Mellanox Technologies", "SwitchX -  Mellanox Technologies",
        "Mellanox Technologies Aggregation Node", "MF0;switch-0a1b2c:SX6036/U1", "mlx5_0"}) {
    EXPECT_TRUE(is_factory_description(factory)) << factory;
    EXPECT_EQ(host_by(HostRule::kDefaultPattern, factory), "") << factory;
  }
  for (const char* named : {"Voltaire HCA-1", "voltaire mlx4_0", "Intel mlx5_10", "Sun.example.org HCA-2",
                            "Sun", "mlx5_0@gpu-017", "MF0;switch-rack12:SX6036/U1", "MF0;switch-01:SX6036/U1",
                            "IB1 (Rack 11 slot 1) ISR9288/ISR9096 Voltaire sLB-24D"}) {
    EXPECT_FALSE(is_factory_description(named)) << named;
  }
}

TEST(HostRule, TakesTheMappedNameWhereTheDescriptionGivesNoHost) {
  const HostRule rule{std::string(HostRule::kDefaultPattern)};
  const std::string factory = "MT4119 ConnectX5   Mellanox Technologies";
  EXPECT_EQ(rule.host_of({.description = factory, .name = "node01 HCA-1"}), "node01");
  EXPECT_EQ(rule.host_of({.description = "node02 mlx5_0", .name = "rack 4"}), "node02");
  EXPECT_EQ(rule.host_of({.kind = NodeKind::kSwitch, .description = factory, .name = "leaf1"}), "");
  EXPECT_EQ(HostRule("gpu-[0-9]+").host_of({.description = "ubuntu mlx5_0", .name = "a gpu-7"}), "gpu-7");
}

TEST(HostRule, TakesThePatternsFirstGroup) {
  EXPECT_EQ(host_by("@(.+)$", "mlx5_0@gpu-017"), "gpu-017");
  EXPECT_EQ(host_by("@(.+)$", "gpu-017"), "");
  EXPECT_EQ(host_by("(gpu)|cpu", "cpu"), "");
}

TEST(HostRule, RefusesABadPattern) {
  EXPECT_THROW(HostRule("(open"), Error);
}

}  // namespace
}  // namespace ibscope
