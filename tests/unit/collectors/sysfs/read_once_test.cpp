#include "host.h"
#include "open_watch.h"

namespace ibscope::test {
namespace {

class SysfsReadOnce : public SysfsHost {
 protected:
  SysfsReadOnce() { add_card("a", "MT_1"); }

  void add_card(const std::string& name, const std::string& board) const {
    add_adapter(name);
    put(name, {{"board_id", board},
               {"node_guid", "0000:0000:0000:0100"},
               {"sys_image_guid", "0000:0000:0000:0100"},
               {"node_type", "1: CA"},
               {"node_desc", "factory"},
               {"hw_rev", "0x0"},
               {"ports/1/lid", "0x1"},
               {"ports/1/sm_lid", "0x2"},
               {"ports/1/gids/0", "fe80:0000:0000:0000:0000:0000:0000:0101"}});
    put(name + "/device", {{"uevent", "DRIVER=mlx5_core"},
                           {"numa_node", "-1"},
                           {"current_link_speed", "16.0 GT/s PCIe"},
                           {"current_link_width", "16"},
                           {"max_link_speed", "16.0 GT/s PCIe"},
                           {"max_link_width", "16"}});
  }

  std::string label(const std::string& metric, const std::string& name) {
    return scrape().all(metric, {{"device", "a"}}).at(0).labels[name];
  }
  std::string board() { return label("local_device_info", "board_id"); }
};

TEST_F(SysfsReadOnce, LaterScrapesOpenOnlyWhatCanChangeAndServeTheSame) {
  const Scrape first = scrape();
  const OpenWatch device(path("a"));
  const OpenWatch bus(path("a/device"));
  const OpenWatch port(path("a/ports/1"));
  const OpenWatch gids(path("a/ports/1/gids"));
  const Scrape second = scrape();
  EXPECT_EQ(device.opened_files(), (OpenWatch::Names{"fw_ver", "node_desc", "node_guid"}));
  EXPECT_EQ(bus.opened_files(), (OpenWatch::Names{"current_link_speed", "current_link_width"}));
  EXPECT_EQ(port.opened_files(), (OpenWatch::Names{"lid", "phys_state", "rate", "sm_lid", "state"}));
  EXPECT_FALSE(gids.was_opened());
  for (const char* metric : {"local_device_info", "local_port_info"}) {
    EXPECT_EQ(second.all(metric).at(0).labels, first.all(metric).at(0).labels);
  }
  EXPECT_EQ(second.value("local_pcie_max_lanes"), 16);
}

TEST_F(SysfsReadOnce, WhatCanChangeShowsAtTheNextScrape) {
  scrape();
  put("a", {{"node_desc", "gpu-007 mlx5_0"}, {"device/current_link_width", "8"}});
  put("a/ports/1", {{"lid", "0x7"}, {"sm_lid", "0x8"}, {"rate", "100 Gb/sec (2X HDR)"}});
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.count("local_device_info", {{"description", "gpu-007 mlx5_0"}}), 1U);
  EXPECT_EQ(metrics.count("local_port_info", {{"lid", "7"}, {"sm_lid", "8"}}), 1U);
  EXPECT_EQ(metrics.value("local_capacity_bytes_per_second"), 12.5e9);
  EXPECT_EQ(metrics.value("local_pcie_lanes"), 8);
}

TEST_F(SysfsReadOnce, AReloadOrASwapOfNamesBetweenTwoScrapesIsNoticed) {
  add_card("b", "MT_2");
  EXPECT_EQ(board(), "MT_1");
  std::filesystem::rename(path("a"), root.path("away"));
  std::filesystem::rename(path("b"), path("a"));
  std::filesystem::rename(root.path("away"), path("b"));
  EXPECT_EQ(board(), "MT_2");

  std::filesystem::rename(path("a"), root.path("away"));
  add_card("a", "MT_3");
  EXPECT_EQ(board(), "MT_3");
}

TEST_F(SysfsReadOnce, OtherFirmwareOrAnotherGuidHasEverythingReadAgain) {
  scrape();
  put("a", {{"fw_ver", "20.1.3"}, {"board_id", "MT_2"}});
  EXPECT_EQ(board(), "MT_2");
  put("a", {{"node_guid", "0000:0000:0000:0200"}, {"board_id", "MT_3"}});
  EXPECT_EQ(board(), "MT_3");
}

TEST_F(SysfsReadOnce, WhatIsAbsentOrBlankAtFirstIsAskedForAgain) {
  remove("a/device/max_link_width");
  put("a", {{"board_id", ""},
            {"device/max_link_speed", "Unknown"},
            {"ports/1/gids/0", "fe80:0000:0000:0000:0000:0000:0000:0000"}});
  EXPECT_EQ(scrape().count("local_pcie_max_transfers_per_second"), 0U);
  add_card("a", "MT_1");
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.value("local_pcie_max_lanes"), 16);
  EXPECT_EQ(metrics.value("local_pcie_max_transfers_per_second"), 16e9);
  EXPECT_EQ(metrics.value("local_read_errors_total"), 0);
  EXPECT_EQ(board(), "MT_1");
  EXPECT_EQ(label("local_port_info", "port_guid"), format_guid(0x101));
}

TEST_F(SysfsReadOnce, APortThatChangesStateMayHaveAnotherGuid) {
  scrape();
  put("a/ports/1", {{"state", "2: INIT"}, {"gids/0", "fe80:0000:0000:0000:0000:0000:0000:0102"}});
  EXPECT_EQ(label("local_port_info", "port_guid"), format_guid(0x102));
}

}  // namespace
}  // namespace ibscope::test
