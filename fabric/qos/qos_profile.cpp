#include "fabric/qos/qos_profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "fabric/mad/smp_attributes.h"

namespace ibscope {
namespace {

// This code and all above it turn the limit off.
constexpr uint8_t kEndlessHeadOfQueue = 20;

// 64-bit FNV-1a.
class ProfileHash {
 public:
  void add(size_t value) { state_ = (state_ ^ value) * 0x100000001B3; }

  void add(const SlToVl& row) {
    for (const uint8_t vl : row) {
      add(vl);
    }
  }

  void add(const ArbitrationTable& table) {
    add(table.size());
    for (const ArbitrationEntry& entry : table) {
      add(entry.vl);
      add(entry.weight);
    }
  }

  // The hash is mixed once more, or profiles that differ only in their last value would look alike.
  std::string text() const {
    return fmt::format("{:012x}", (state_ ^ state_ >> 32) * 0x9E3779B97F4A7C15 >> 16);
  }

 private:
  uint64_t state_ = 0xCBF29CE484222325;
};

}  // namespace

SlToVl decode_sl_to_vl(Bytes data) {
  SlToVl row{};
  for (size_t sl = 0; sl < kServiceLevels; ++sl) {
    row[sl] = (sl % 2 == 0 ? high_nibble(sl / 2) : low_nibble(sl / 2)).read(data);
  }
  return row;
}

void decode_arbitration_block(Bytes data, size_t entries, ArbitrationTable& table) {
  for (size_t entry = 0; entry < std::min(entries, kArbitrationBlockEntries); ++entry) {
    if (const uint8_t weight = data[2 * entry + 1]; weight != 0) {
      table.push_back({low_nibble(2 * entry).read(data), weight});
    }
  }
}

std::optional<PortQosInfo> PortQosInfo::decode(Bytes port_info) {
  namespace field = port_info_field;
  constexpr uint8_t kMaxEntries = 2 * kArbitrationBlockEntries;
  constexpr std::array<uint8_t, 16> kVlsByCode{0, 1, 2, 4, 8, 15};
  constexpr std::array<uint16_t, 16> kMtuByCode{0, 256, 512, 1024, 2048, 4096};
  const PortQosInfo info{
      .linked = field::kState.read(port_info) > static_cast<int>(PortState::kDown),
      .has_sl_mapping = (PortCapabilities::decode(port_info).mask & port_capability::kSlMapping) != 0,
      .supported_vls = kVlsByCode.at(field::kVlCap.read(port_info)),
      .operational_vls = kVlsByCode.at(field::kOperationalVls.read(port_info)),
      .mtu = kMtuByCode.at(field::kNeighborMtu.read(port_info)),
      .high_limit = field::kVlHighLimit.read(port_info),
      .high_entries = field::kVlArbitrationHighCap.read(port_info),
      .low_entries = field::kVlArbitrationLowCap.read(port_info),
      .head_of_queue_code = std::min<uint8_t>(field::kHeadOfQueueLife.read(port_info), kEndlessHeadOfQueue)};
  const bool valid = info.supported_vls != 0 && info.operational_vls != 0 && info.mtu != 0 &&
                     info.high_entries <= kMaxEntries && info.low_entries <= kMaxEntries;
  return valid ? std::optional(info) : std::nullopt;
}

double head_of_queue_seconds(uint8_t code) {
  return code >= kEndlessHeadOfQueue ? std::numeric_limits<double>::infinity() : std::ldexp(4.096e-6, code);
}

std::string QosProfile::id() const {
  ProfileHash hash;
  hash.add(sl_to_vl);
  hash.add(other_sl_to_vl.size());
  for (const SlToVl& row : other_sl_to_vl) {
    hash.add(row);
  }
  hash.add(has_arbiter ? 1 : 0);
  hash.add(high);
  hash.add(low);
  hash.add(high_limit);
  hash.add(operational_vls);
  hash.add(mtu / 256U);
  hash.add(head_of_queue_code.value_or(UINT8_MAX));
  return hash.text();
}

}  // namespace ibscope
