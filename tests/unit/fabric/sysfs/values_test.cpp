#include "fabric/sysfs/values.h"

#include <gtest/gtest.h>

namespace ibscope::sysfs {
namespace {

TEST(SysfsValues, MalformedRatesGiveNoRateOrNoLink) {
  for (const char* text : {"", "Gb/sec", "-1 Gb/sec", "1e9 Gb/sec", "1.2.3 Gb/sec", "40", "40 GB/sec"}) {
    EXPECT_FALSE(parse_rate(text)) << text;
  }
  for (const char* text :
       {"40 Gb/sec", "40 Gb/sec (4X)", "40 Gb/sec (3X QDR)", "40 Gb/sec (X)", "40 Gb/sec (4X"}) {
    const Rate rate = parse_rate(text).value_or(Rate{});
    EXPECT_EQ(rate.gigabits, 40) << text;
    EXPECT_FALSE(rate.link) << text;
  }
}

TEST(SysfsValues, GuidsNeedAllTheirGroups) {
  EXPECT_EQ(parse_guid("ffff:c903:00F9:bfa0"), 0xffffc90300f9bfa0);
  EXPECT_EQ(parse_guid_of_gid("fe80:0000:0000:0000:0002:c903:00f9:bfa1"), 0x0002c90300f9bfa1U);
  for (const char* text : {"", "0002:c903:00f9", "0002-c903-00f9-bfa0", "0002:c903:00f9:bfag", "fe80::1"}) {
    EXPECT_FALSE(parse_guid(text)) << text;
    EXPECT_FALSE(parse_guid_of_gid(text)) << text;
  }
}

TEST(SysfsValues, States) {
  EXPECT_EQ(parse_state("7: Phy Test"), 7);
  EXPECT_FALSE(parse_state("ACTIVE"));
  EXPECT_FALSE(parse_state("260: ACTIVE"));
}

TEST(SysfsValues, Pci) {
  EXPECT_EQ(parse_pcie_speed("2.5 GT/s"), 2'500'000'000U);
  EXPECT_EQ(parse_pcie_speed("32.0 GT/s PCIe"), 32'000'000'000U);
  EXPECT_TRUE(is_pci_address("10000:af:00.1"));
  EXPECT_FALSE(is_pci_address("mlx5_core.sf.2"));
  EXPECT_EQ(uevent_value("DRIVER_X=a\nDRIVER=b\n", "DRIVER"), "b");
}

}  // namespace
}  // namespace ibscope::sysfs
