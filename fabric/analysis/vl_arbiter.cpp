#include "fabric/analysis/vl_arbiter.h"

#include <algorithm>
#include <bitset>

namespace ibscope {
namespace {

constexpr unsigned kBytesPerWeight = 64;
constexpr unsigned kBytesPerHighLimit = 4096;

using VlSet = std::bitset<kVirtualLanes>;

VlSet mapped_vls(const QosProfile& profile) {
  VlSet mapped;
  for (size_t sl = 0; sl < kServiceLevels; ++sl) {
    mapped.set(profile.sl_to_vl[sl]);
    for (const SlToVl& row : profile.other_sl_to_vl) {
      mapped.set(row[sl]);
    }
  }
  return mapped;
}

// The arbiter as it runs under full load: only entries that have packets, and only tables that get a turn.
struct LoadedArbiter {
  VlSet busy;
  ArbitrationTable high;
  ArbitrationTable low;

  explicit LoadedArbiter(const QosProfile& profile)
      : busy(mapped_vls(profile) & VlSet((1U << profile.operational_vls) - 1)),
        high(profile.high),
        low(profile.low) {
    const auto skipped = [this](ArbitrationEntry entry) { return entry.weight == 0 || !busy[entry.vl]; };
    std::erase_if(high, skipped);
    std::erase_if(low, skipped);
    if (!high.empty() && profile.high_limit == kNoHighLimit) {
      low.clear();
    }
  }
};

// Rounds up, because the arbiter sends a whole packet as long as any of the allowance is left.
unsigned packets_within(unsigned bytes, unsigned mtu) {
  return (bytes + mtu - 1) / mtu;
}

void divide_among(const ArbitrationTable& table, double share, unsigned mtu, VlShares& shares) {
  std::array<unsigned, kVirtualLanes> packets{};
  unsigned round = 0;
  for (const ArbitrationEntry& entry : table) {
    const unsigned turn = packets_within(entry.weight * kBytesPerWeight, mtu);
    packets[entry.vl] += turn;
    round += turn;
  }
  for (size_t vl = 0; vl < kVirtualLanes; ++vl) {
    if (packets[vl] != 0) {
      shares[vl] = shares[vl].value_or(0) + share * packets[vl] / round;
    }
  }
}

// Returns the VLs whose weight is below one MTU and differs from another VL's to no effect: both weights
// allow exactly one packet.
VlSet weights_acting_alike(const ArbitrationTable& table, unsigned mtu) {
  VlSet alike;
  for (const ArbitrationEntry& entry : table) {
    const auto differs_in_vain = [&](ArbitrationEntry other) {
      return other.vl != entry.vl && other.weight != entry.weight && other.weight * kBytesPerWeight <= mtu;
    };
    if (entry.weight * kBytesPerWeight < mtu && std::any_of(table.begin(), table.end(), differs_in_vain)) {
      alike.set(entry.vl);
    }
  }
  return alike;
}

}  // namespace

VlShares vl_shares(const QosProfile& profile) {
  const LoadedArbiter arbiter(profile);
  VlShares shares;
  if (!profile.has_arbiter) {
    // With several VLs and no tables, nothing says how they take turns.
    if (profile.operational_vls == 1 && arbiter.busy[0]) {
      shares[0] = 1;
    }
    return shares;
  }
  for (size_t vl = 0; vl < kVirtualLanes; ++vl) {
    if (arbiter.busy[vl]) {
      shares[vl] = 0;
    }
  }
  // The low table sends one packet each time the high table has used up its limit.
  const unsigned high_run =
      std::max(1U, packets_within(profile.high_limit * kBytesPerHighLimit, profile.mtu));
  const double high_packets = arbiter.high.empty() ? 0 : high_run;
  const double low_packets = arbiter.low.empty() ? 0 : 1;
  if (const double cycle = high_packets + low_packets; cycle > 0) {
    divide_among(arbiter.high, high_packets / cycle, profile.mtu, shares);
    divide_among(arbiter.low, low_packets / cycle, profile.mtu, shares);
  }
  return shares;
}

std::string_view QosFinding::name() const {
  constexpr std::array<std::string_view, 4> kNames{"vl_starved", "weight_below_mtu", "sl_dropped",
                                                   "sl_to_vl_varies"};
  return kNames.at(kind);
}

std::vector<QosFinding> qos_findings(const QosProfile& profile) {
  const LoadedArbiter arbiter(profile);
  const VlShares shares = vl_shares(profile);
  const VlSet dropped = mapped_vls(profile) & ~arbiter.busy;
  const VlSet alike =
      weights_acting_alike(arbiter.high, profile.mtu) | weights_acting_alike(arbiter.low, profile.mtu);
  std::vector<QosFinding> findings;
  for (uint8_t vl = 0; vl < uint8_t{kVirtualLanes}; ++vl) {
    if (shares[vl] == 0.0) {
      findings.push_back({QosFinding::kVlStarved, vl});
    }
    if (alike[vl]) {
      findings.push_back({QosFinding::kWeightBelowMtu, vl});
    }
    if (dropped[vl]) {
      findings.push_back({QosFinding::kSlDropped, vl});
    }
  }
  if (!profile.other_sl_to_vl.empty()) {
    findings.push_back({QosFinding::kSlToVlVaries});
  }
  return findings;
}

}  // namespace ibscope
