#include "lab/packets/truth.h"

namespace ibscope::packets {
namespace {

// Better routes cannot help a link that serves one host, or one whose siblings carry about as much.
constexpr double kNearlyAll = 0.85;

std::string_view true_cause(const Network& network, const std::vector<LinkRecord>& records, size_t link) {
  const Link& own = network.links[link];
  if (records[link].loop) {
    return "credit_loop";
  }
  if (own.drain < own.capacity()) {
    return "slow_receiver";
  }
  if (own.lanes < 4) {
    return "degraded_link";
  }
  if (network.is_host(own.to) || records[link].sending_to_one_host >= kNearlyAll * records[link].sending) {
    return "receiver_link_full";
  }
  const bool up = network.goes_up(link);
  double carried = 0;
  double capacity = 0;
  for (const size_t uplink : network.uplinks(up ? own.from : own.to)) {
    if (network.links[uplink].lost) {
      return "degraded_link";
    }
    carried += records[up ? uplink : Network::reverse(uplink)].sending * network.links[uplink].capacity();
    capacity += network.links[uplink].capacity();
  }
  return carried / capacity < kNearlyAll * records[link].sending ? "uneven_routing" : "oversubscribed";
}

}  // namespace

std::map<size_t, TrueRoot> true_roots(const Network& network, const std::vector<LinkRecord>& records) {
  std::map<size_t, TrueRoot> roots;
  for (size_t link = 0; link < records.size(); ++link) {
    for (const auto& [blamed, share] : records[link].waiting_for) {
      TrueRoot& root = roots[blamed];
      root.waiting += share;
      if (!network.is_host(network.links[link].from)) {
        root.longest_hold = std::max(root.longest_hold, share);
      }
      if (share >= kRightFrom) {
        root.cause = true_cause(network, records, blamed);
      }
    }
  }
  std::erase_if(roots, [](const auto& root) { return root.second.cause.empty(); });
  return roots;
}

}  // namespace ibscope::packets
