#pragma once

#include "lab/packets/network.h"

namespace ibscope::packets {

// All three keep to the shortest paths over working links.
enum class Routing : uint8_t {
  kRegular,    // A switch gives each host its least used port, in the hosts' order, as after a fresh start.
  kIrregular,  // The same, but each switch in an order of its own, as after many repairs.
  kAdaptive,   // Each packet takes the port with the shortest queue.
};

// By device and then by destination host: the links that a packet may leave by.
using Routes = std::vector<std::vector<std::vector<size_t>>>;

Routes find_routes(const Network& network, Routing routing, Dice& dice);

}  // namespace ibscope::packets
