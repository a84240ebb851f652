#include "fabric/mad/local_port.h"

#include <gtest/gtest.h>

#include "fabric/mad/umad.h"
#include "tests/support/errors.h"

namespace ibscope {
namespace {

LocalPort active_port(const std::string& device, Guid guid, int number = 1) {
  return {.device = device, .number = number, .port_guid = guid, .state = PortState::kActive};
}

TEST(ChooseEntry, TakesTheFirstActiveInfinibandPortUnlessTheOperatorChooses) {
  std::vector<LocalPort> ports{active_port("eth", 1), active_port("down", 2), active_port("storage", 3),
                               active_port("compute", 4), active_port("compute", 5, 2)};
  ports[0].infiniband = false;
  ports[1].state = PortState::kDown;
  EXPECT_EQ(choose_local_ports(ports, {}).gsi.name(), "storage port 1");
  EXPECT_EQ(choose_local_ports(ports, {"compute"}).smi.name(), "compute port 1");
  EXPECT_EQ(choose_local_ports(ports, {"compute", 2}).gsi.name(), "compute port 2");

  EXPECT_ERROR(choose_local_ports({}, {}), "shows no RDMA device");
  EXPECT_ERROR(choose_local_ports(ports, {"eth"}),
               "no InfiniBand port to reach a fabric through, only Ethernet");
  EXPECT_ERROR(choose_local_ports(ports, {"down"}), "not Active (down port 1)");
  EXPECT_ERROR(choose_local_ports(ports, {"typo"}), "this host has eth port 1, down port 1");
}

TEST(ChooseEntry, PairsTheDevicesOfAMultiPlaneAdapterByPortGuid) {
  std::vector<LocalPort> ports{active_port("mlx5_0", 1), active_port("smi0", 9), active_port("smi1", 1, 1),
                               active_port("smi1", 1, 2), active_port("smi1", 1, 3)};
  ports[0].has_smi = false;
  ports[2].state = PortState::kDown;
  for (const PortChoice& choice : {PortChoice{}, PortChoice{"smi1"}}) {
    const LocalPortPair entry = choose_local_ports(ports, choice);
    EXPECT_EQ(entry.gsi.name(), "mlx5_0 port 1");
    EXPECT_EQ(entry.smi.name(), "smi1 port 2");
  }
}

TEST(PartitionKey, PrefersFullMembership) {
  const std::vector<uint16_t> table{0x7FFF, 0x0012, 0xFFFF, 0};
  EXPECT_EQ(find_p_key_index(table, 0x7FFF), 2);
  EXPECT_EQ(find_p_key_index(table, 0x8012), 1);
  EXPECT_EQ(find_p_key_index(table, 0x8013), std::nullopt);
}

}  // namespace
}  // namespace ibscope
