#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "fabric/model/identity.h"

namespace ibscope {

// The most entries of all switches together. That is 5,461 switches with every unicast LID, in 288 MB.
constexpr size_t kMostTableEntries = size_t{256} << 20;

// What is known of one switch's linear forwarding table. An entry takes nine bits.
class ForwardingTable {
 public:
  static constexpr uint8_t kNoRoute = 0xFF;

  // Returns the number of the port by which the LID leaves, 0 for the switch itself, or kNoRoute.
  std::optional<uint8_t> exit_for(Lid lid) const {
    return lid < known_.size() && known_[lid] ? std::optional(exits_[lid]) : std::nullopt;
  }

  void set(Lid lid, uint8_t exit) {
    if (lid >= size()) {
      exits_.resize(lid + size_t{1});
      known_.resize(lid + size_t{1});
    }
    exits_[lid] = exit;
    known_[lid] = true;
  }

  // One more than the highest LID that is known.
  size_t size() const { return exits_.size(); }

  bool operator==(const ForwardingTable&) const = default;

  // Whether the switch may send packets by other ports than these.
  std::optional<bool> adaptive;

 private:
  std::vector<uint8_t> exits_;
  std::vector<bool> known_;
};

// Tables go by GUID and LID, so that they can be used with a later topology than they were read for.
struct ForwardingTables {
  std::map<Guid, std::shared_ptr<const ForwardingTable>> by_switch = {};
  // The LIDs that were another port's, or nobody's, when a dump was made. Their entries mean nothing now.
  std::set<Lid> outdated_lids = {};

  // Returns null for a switch of which nothing is known.
  const ForwardingTable* find(Guid guid) const {
    const auto found = by_switch.find(guid);
    return found == by_switch.end() ? nullptr : found->second.get();
  }
};

}  // namespace ibscope
