#include "fabric/analysis/vl_arbiter.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace ibscope {
namespace {

// An arbiter that sends one packet at a time, and shares no arithmetic with the model.
class PacketArbiter {
 public:
  explicit PacketArbiter(const QosProfile& profile)
      : profile_(profile), high_{profile.high}, low_{profile.low} {
    for (const uint8_t vl : profile.sl_to_vl) {
      if (vl < profile.operational_vls) {
        waiting.insert(vl);
      }
    }
  }

  // The VL that sends next, if any can.
  std::optional<uint8_t> send() {
    const bool low_is_owed =
        profile_.high_limit != 255 && high_bytes_ > 0 && high_bytes_ >= 4096L * profile_.high_limit;
    std::optional<uint8_t> vl = low_is_owed ? std::nullopt : send_from(high_);
    if (!vl) {
      high_bytes_ = 0;
      if (const std::optional<uint8_t> low = send_from(low_)) {
        return low;
      }
      vl = send_from(high_);
    }
    high_bytes_ = profile_.high_limit == 255 ? 0 : high_bytes_ + profile_.mtu;
    return vl;
  }

  // Once this repeats, so does everything that is sent.
  std::array<long, 5> state() const {
    return {high_bytes_, high_.entry, high_.weight_left, low_.entry, low_.weight_left};
  }

  std::set<uint8_t> waiting;

 private:
  struct Cursor {
    const ArbitrationTable& table;
    long entry = -1;
    long weight_left = 0;
  };

  std::optional<uint8_t> send_from(Cursor& cursor) const {
    for (size_t tried = 0; tried <= cursor.table.size() && !cursor.table.empty(); ++tried) {
      if (cursor.weight_left > 0 && waiting.contains(cursor.table[cursor.entry].vl)) {
        cursor.weight_left -= profile_.mtu / 64;
        return cursor.table[cursor.entry].vl;
      }
      cursor.entry = (cursor.entry + 1) % static_cast<long>(cursor.table.size());
      cursor.weight_left = cursor.table[cursor.entry].weight;
    }
    cursor.entry = -1;
    cursor.weight_left = 0;
    return std::nullopt;
  }

  const QosProfile& profile_;
  Cursor high_;
  Cursor low_;
  long high_bytes_ = 0;
};

// Exact, because it counts over one whole period of the arbiter. The period is found by Brent's method.
VlShares simulated_shares(const QosProfile& profile) {
  PacketArbiter arbiter(profile);
  std::array<double, kVirtualLanes> packets{};
  long period = 0;
  for (long patience = 1; period == 0; patience *= 2) {
    const auto start = arbiter.state();
    packets = {};
    for (long sent = 1; sent <= patience && period == 0; ++sent) {
      if (const std::optional<uint8_t> vl = arbiter.send()) {
        ++packets.at(*vl);
      }
      period = arbiter.state() == start ? sent : 0;
    }
  }
  VlShares shares;
  for (const uint8_t vl : arbiter.waiting) {
    shares.at(vl) = packets.at(vl) / static_cast<double>(period);
  }
  return shares;
}

QosProfile random_qos_profile(std::mt19937& random) {
  const auto below = [&](unsigned limit) { return static_cast<uint8_t>(random() % limit); };
  const auto table = [&] {
    ArbitrationTable entries(below(8));
    for (ArbitrationEntry& entry : entries) {
      entry = {below(below(2) == 0 ? 4 : 16), below(4) == 0 ? uint8_t{0} : below(below(2) == 0 ? 40 : 256)};
    }
    return entries;
  };
  const std::array<uint8_t, 6> limits{0, 1, 255, below(4), below(4), below(12)};
  QosProfile profile{.high = table(),
                     .low = table(),
                     .high_limit = limits.at(below(6)),
                     .operational_vls = std::array<uint8_t, 5>{1, 2, 4, 8, 15}.at(below(5)),
                     .mtu = static_cast<uint16_t>(256 << below(5))};
  const unsigned spread = below(2) == 0 ? 4 : 16;
  for (uint8_t& vl : profile.sl_to_vl) {
    vl = below(spread);
  }
  return profile;
}

QosProfile eight_lanes(ArbitrationTable high, ArbitrationTable low, uint8_t high_limit, uint16_t mtu = 2048) {
  return {.sl_to_vl = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7},
          .high = std::move(high),
          .low = std::move(low),
          .high_limit = high_limit,
          .operational_vls = 8,
          .mtu = mtu};
}

std::vector<int> vls_with(QosFinding::Kind kind, const QosProfile& profile) {
  std::vector<int> vls;
  for (const QosFinding& finding : qos_findings(profile)) {
    if (finding.kind == kind) {
      vls.push_back(finding.vl.value_or(UINT8_MAX));
    }
  }
  return vls;
}

TEST(VlArbiter, AgreesWithAPacketByPacketSimulation) {
  int with_both_tables = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const QosProfile profile = random_qos_profile(random);
    const VlShares model = vl_shares(profile);
    const VlShares simulated = simulated_shares(profile);
    for (size_t vl = 0; vl < kVirtualLanes; ++vl) {
      ASSERT_NEAR(model[vl].value_or(-1), simulated[vl].value_or(-1), 1e-9)
          << "seed " << seed << ", VL " << vl;
    }
    QosProfile high_only = profile;
    high_only.high_limit = 255;
    with_both_tables += vl_shares(high_only) != model ? 1 : 0;
  }
  EXPECT_GT(with_both_tables, 50);
}

TEST(VlArbiter, TheDocumentedWeightsGiveOneToEight) {
  for (const QosProfile& profile : {eight_lanes({{0, 32}, {2, 255}}, {}, 255),
                                    eight_lanes({{0, 64}, {2, 255}, {2, 255}}, {}, 255, 4096)}) {
    EXPECT_DOUBLE_EQ(vl_shares(profile)[0].value_or(0), 1.0 / 9);
    EXPECT_DOUBLE_EQ(vl_shares(profile)[2].value_or(0), 8.0 / 9);
    EXPECT_TRUE(vls_with(QosFinding::kWeightBelowMtu, profile).empty());
  }
}

TEST(VlArbiter, TheHighLimitSetsHowOftenTheLowTableSends) {
  const auto low_share = [](uint8_t limit) {
    return vl_shares(eight_lanes({{0, 255}}, {{1, 255}}, limit))[1];
  };
  EXPECT_EQ(low_share(0), 0.5);
  EXPECT_EQ(low_share(2), 0.2);
  EXPECT_EQ(low_share(254), 1.0 / 509);
  EXPECT_EQ(low_share(255), 0.0);
}

TEST(VlArbiter, SmallWeightsAreAFindingOnlyWhereADifferenceIsLost) {
  const auto flagged = [](const QosProfile& profile) {
    return vls_with(QosFinding::kWeightBelowMtu, profile);
  };
  EXPECT_EQ(flagged(eight_lanes({}, {{0, 4}, {1, 32}}, 0)), std::vector{0});
  EXPECT_TRUE(flagged(eight_lanes({{0, 8}}, {{1, 4}, {2, 4}}, 0)).empty());
  EXPECT_TRUE(flagged(eight_lanes({{0, 4}, {9, 8}}, {}, 0)).empty());
  EXPECT_TRUE(flagged(eight_lanes({{0, 4}}, {{1, 1}, {2, 8}}, 255)).empty());
}

TEST(VlArbiter, AnSlOnVl15OrAnIdleVlIsDroppedRatherThanStarved) {
  QosProfile profile = eight_lanes({}, {{0, 64}, {1, 64}, {5, 64}}, 0);
  profile.operational_vls = 4;
  profile.sl_to_vl = {0, 1, 5, 15};
  EXPECT_EQ(vls_with(QosFinding::kSlDropped, profile), (std::vector{5, 15}));
  EXPECT_TRUE(vls_with(QosFinding::kVlStarved, profile).empty());
  EXPECT_EQ(vl_shares(profile), (VlShares{0.5, 0.5}));
}

}  // namespace
}  // namespace ibscope
