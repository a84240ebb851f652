#include "qos_devices.h"

namespace ibscope::test {
namespace {

// Seven of the eight hosts are on the left switch's ports 1 to 7.
class QosDrift : public QosDevices {
 protected:
  QosDrift() {
    usual.high = {{0, 64}, {5, 128}};
    usual.low = {{1, 32}, {6, 32}};
    usual.high_limit = 4;
  }

  static PortId edge(uint8_t number) { return {small::kLeft, number}; }
  PortId host_on(uint8_t number) { return fabric.port(edge(number)).peer.value(); }

  // Gives the host four VLs, and both ends the tables that OpenSM then writes.
  void fit_four_vl_adapter(uint8_t number) {
    WireQos folded = usual;
    folded.vls_code = 3;
    folded.sl_to_vl = 0x0123012301230123;
    folded.high = {{0, 64}, {1, 128}};
    folded.low = {{1, 32}, {2, 32}};
    special[edge(number)] = folded;
    folded.vl_cap_code = 3;
    special[host_on(number)] = folded;
  }

  size_t drifting_ports() {
    start_qos();
    seen.emplace(next_run());
    return seen->count("port_qos_differs");
  }

  bool drifts(PortId port) const { return seen && seen->count("port_qos_differs", at(port)) == 1; }

  std::optional<Scrape> seen;
};

TEST_F(QosDrift, IsNotFewerVlsThatFollowFromVlCapHoweverManyLinksHaveThem) {
  for (uint8_t number = 1; number <= 7; ++number) {
    fit_four_vl_adapter(number);
    EXPECT_EQ(drifting_ports(), 0) << int{number};
  }
}

TEST_F(QosDrift, IsNotTablesThatWereLeftAloneOrASingleVl) {
  special[edge(2)] = usual;
  special[edge(2)].vls_code = 3;
  fit_four_vl_adapter(3);
  special[host_on(2)] = special[host_on(3)];
  special[host_on(2)].high = {{0, 64}};
  special[host_on(2)].low = {{1, 32}};
  special[edge(4)] = {.sl_to_vl = 0, .vls_code = 1};
  special[host_on(4)] = {.sl_to_vl = 0, .table_entries = 0, .vls_code = 1, .vl_cap_code = 1};
  EXPECT_EQ(drifting_ports(), 0);
}

TEST_F(QosDrift, IsFewerVlsThanBothEndsSupport) {
  fit_four_vl_adapter(2);
  fit_four_vl_adapter(3);
  special[host_on(3)].vl_cap_code = 4;
  EXPECT_EQ(drifting_ports(), 2);
  EXPECT_TRUE(drifts(edge(3)) && drifts(host_on(3)));
}

TEST_F(QosDrift, IsTheOnlyReasonForAPortsSeriesInTheLeanProfile) {
  context().profile = collectors::MetricsProfile::kLean;
  special[edge(3)] = usual;
  special[edge(3)].high[1][1] = 255;
  EXPECT_EQ(drifting_ports(), 1);
  EXPECT_EQ(seen.value().count("port_qos_info"), 1);
  EXPECT_EQ(seen.value().value("qos_profile_ports", profile_of(seen.value(), edge(3))), 1);
}

TEST_F(QosDrift, IsFoundOnLinksOfEitherKindWhereNoProfileHasAMajority) {
  for (uint8_t number = 1; number <= 4; ++number) {
    fit_four_vl_adapter(number);
  }
  special[edge(2)].high[1][1] = 255;
  special[host_on(3)].sl_to_vl = 0x0123002301230123;
  special[edge(7)] = usual;
  special[edge(7)].low[1][1] = 64;
  EXPECT_EQ(drifting_ports(), 3);
  EXPECT_TRUE(drifts(edge(2)) && drifts(host_on(3)) && drifts(edge(7)));
  const Scrape again = next_run();
  EXPECT_EQ(again.all("port_qos_differs", at(edge(2))).at(0).labels.at("usual_profile"),
            profile_of(again, edge(1))["profile"]);
}

TEST_F(QosDrift, IsNotClaimedWhileThePeersVlCapIsUnread) {
  fit_four_vl_adapter(2);
  start_qos();
  fabric.node(host_on(2).guid).m_key = 0x5EC4E7;
  const Scrape scrape = next_run();
  EXPECT_EQ(scrape.count("port_qos_info", at(edge(2))), 1);
  EXPECT_EQ(scrape.count("port_qos_differs"), 0);
}

}  // namespace
}  // namespace ibscope::test
