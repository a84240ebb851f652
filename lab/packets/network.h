#pragma once

#include <optional>
#include <vector>

#include "lab/packets/dice.h"

// A packet-level model of a lossless fabric: the ground truth for the congestion diagnosis. Time passes in
// slots, and a healthy link carries one packet in a slot.
namespace ibscope::packets {

// One direction of a cable, which is to say a sending port.
struct Link {
  size_t from = 0;
  size_t to = 0;
  uint8_t port = 0;
  uint8_t lanes = 4;
  bool lost = false;
  double drain = 1;  // For a link to a host: the most packets that the host takes in a slot.

  double capacity() const { return lanes / 4.0; }
};

struct Device {
  unsigned level = 0;              // 0 for a host, 1 for a leaf.
  std::vector<size_t> links = {};  // That leave it.
};

struct Network {
  std::vector<Device> devices;
  std::vector<Link> links;

  static size_t reverse(size_t link) { return link ^ 1U; }

  size_t add_device(unsigned level);
  // Returns the link from `lower` to `upper`.
  size_t add_cable(size_t lower, size_t upper);

  bool is_host(size_t device) const { return devices[device].level == 0; }
  bool goes_up(size_t link) const { return devices[links[link].to].level > devices[links[link].from].level; }
  std::vector<size_t> at_level(unsigned level) const;
  std::vector<size_t> uplinks(size_t device) const;
  // The devices of the next level down that have a cable to this one.
  std::vector<size_t> below(size_t device) const;
  std::optional<size_t> working_link(size_t from, size_t to) const;
};

// Of 16 to 64 hosts, from non-blocking to four hosts for each uplink.
Network random_two_tier_tree(Dice& dice);
// Of 12 to 72 hosts, in two to four pods.
Network random_three_tier_tree(Dice& dice);
// Of 128 to 512 hosts in two tiers, with up to 32 ports on a switch.
Network random_large_tree(Dice& dice);

}  // namespace ibscope::packets
