#include "lab/packets/scenario.h"

#include <algorithm>

namespace ibscope::packets {
namespace {

enum class Fault : uint8_t { kLostLinks, kNarrowLink, kSlowHost, kIncast, kLoop };

class Stage {
 public:
  Stage(Dice& dice, Size size, Traffic traffic) : dice_(dice), most_jobs_(size == Size::kLarge ? 12 : 4) {
    if (size == Size::kLarge) {
      network_ = random_large_tree(dice);
    } else {
      network_ = dice.chance(0.6) ? random_two_tier_tree(dice) : random_three_tier_tree(dice);
    }
    free_hosts_ = network_.at_level(0);
    scenario_.buffer_packets = dice.whole(8, 32);
    if (traffic == Traffic::kPaused) {
      duty_ = dice.chance(0.5) ? 0.5 : 0.2;
    }
  }

  Scenario build(const std::vector<Fault>& faults) {
    const auto count = [&](Fault fault) { return std::count(faults.begin(), faults.end(), fault); };
    if (count(Fault::kLostLinks) > 0) {
      lose_links();
    }
    scenario_.routes = find_routes(network_, static_cast<Routing>(dice_.whole(0, 2)), dice_);
    if (count(Fault::kLoop) > 0) {
      route_in_a_circle();
    }
    for (auto left = count(Fault::kIncast); left > 0; --left) {
      add_checkpoint();
    }
    add_compute_jobs();
    for (auto left = count(Fault::kNarrowLink); left > 0; --left) {
      narrow_a_link();
    }
    for (auto left = count(Fault::kSlowHost); left > 0; --left) {
      network_.links[Network::reverse(working_uplink(receiving_host()))].drain =
          dice_.chance(0.1) ? 0 : dice_.real(0.1, 0.75);
    }
    return std::move(scenario_);
  }

 private:
  void add_job(std::vector<Step> steps) {
    const double pace = dice_.chance(0.7) ? 1 : dice_.real(0.6, 0.95);
    scenario_.jobs.push_back({std::move(steps), duty_, pace, dice_.whole(0, 1000)});
  }

  std::vector<size_t> take_hosts(size_t count) {
    const auto first = free_hosts_.end() - static_cast<std::ptrdiff_t>(count);
    std::vector<size_t> taken(first, free_hosts_.end());
    free_hosts_.erase(first, free_hosts_.end());
    return taken;
  }

  void add_checkpoint() {
    free_hosts_ = dice_.shuffled(free_hosts_);
    const size_t writers = std::min(dice_.whole(3, 10), free_hosts_.size() / 2);
    if (writers >= 2) {
      const std::vector<size_t> servers = take_hosts(writers > 5 ? dice_.whole(1, 2) : 1);
      add_job(checkpoint(take_hosts(writers), servers, dice_.whole(100, 400)));
    }
  }

  // Jobs get neighbouring hosts or scattered ones, and number them in the fabric's order or at random.
  void add_compute_jobs() {
    std::sort(free_hosts_.begin(), free_hosts_.end());
    if (dice_.chance(0.5)) {
      free_hosts_ = dice_.shuffled(free_hosts_);
    }
    const size_t jobs = std::min(dice_.whole(1, most_jobs_), free_hosts_.size() / 3);
    for (size_t left = jobs; left > 0; --left) {
      std::vector<size_t> hosts = take_hosts(free_hosts_.size() / left);
      std::sort(hosts.begin(), hosts.end());
      add_job(random_collective(dice_.chance(0.5) ? hosts : dice_.shuffled(hosts)));
    }
  }

  std::vector<Step> random_collective(const std::vector<size_t>& hosts) {
    const size_t packets = dice_.whole(300, 900);
    switch (dice_.whole(0, 5)) {
      case 0:
        return all_to_all(hosts, packets);
      case 1:
        return pairwise_all_to_all(hosts, 2 * packets);
      case 2:
        return permutations(hosts, packets, dice_.whole(1, 3), dice_);
      default:
        return ring_all_reduce(hosts, packets, dice_.whole(1, 3));
    }
  }

  size_t receiving_host() {
    const Step& step = scenario_.jobs[dice_.whole(0, scenario_.jobs.size() - 1)].steps.front();
    return step[dice_.whole(0, step.size() - 1)].to;
  }

  size_t switch_with_uplinks() {
    const bool spine = !network_.at_level(3).empty() && dice_.chance(0.5);
    return dice_.pick(network_.at_level(spine ? 2 : 1));
  }

  size_t working_uplink(size_t device) {
    std::vector<size_t> uplinks = network_.uplinks(device);
    std::erase_if(uplinks, [this](size_t link) { return network_.links[link].lost; });
    return dice_.pick(uplinks);
  }

  // Cables are lost at one switch only, which keeps the tree in one piece.
  void lose_links() {
    const std::vector<size_t> uplinks = dice_.shuffled(network_.uplinks(switch_with_uplinks()));
    for (size_t count = dice_.whole(1, uplinks.size() / 2); count > 0; --count) {
      network_.links[uplinks[count]].lost = network_.links[Network::reverse(uplinks[count])].lost = true;
    }
  }

  void narrow_a_link() {
    const size_t up = working_uplink(dice_.chance(0.3) ? receiving_host() : switch_with_uplinks());
    network_.links[up].lanes = network_.links[Network::reverse(up)].lanes = dice_.chance(0.5) ? 1 : 2;
  }

  // The hosts of two leaves each send to a third, by a detour down to the other leaf and up again.
  void route_in_a_circle() {
    const std::vector<size_t> uplinks = network_.uplinks(dice_.pick(network_.at_level(1)));
    const size_t one_spine = network_.links[uplinks.front()].to;
    const size_t other_spine = network_.links[uplinks.back()].to;
    const std::vector<size_t> leaves = dice_.shuffled(network_.below(one_spine));
    if (leaves.size() >= 3) {
      const std::vector<size_t> receivers = network_.below(leaves[2]);
      send_along({leaves[0], one_spine, leaves[1], other_spine, leaves[2]}, receivers[0]);
      send_along({leaves[1], other_spine, leaves[0], one_spine, leaves[2]}, receivers[1]);
    }
  }

  void send_along(const std::vector<size_t>& switches, size_t receiver) {
    Routes routes = scenario_.routes;
    for (size_t hop = 0; hop + 1 < switches.size(); ++hop) {
      const std::optional<size_t> link = network_.working_link(switches[hop], switches[hop + 1]);
      if (!link) {
        return;
      }
      routes[switches[hop]][receiver] = {*link};
    }
    scenario_.routes = std::move(routes);
    const std::vector<size_t> senders = network_.below(switches.front());
    std::erase_if(free_hosts_, [&](size_t host) {
      return host == receiver || std::find(senders.begin(), senders.end(), host) != senders.end();
    });
    add_job(checkpoint(senders, {receiver}, 2000));
  }

  Dice& dice_;
  size_t most_jobs_;
  Scenario scenario_;
  Network& network_ = scenario_.network;
  std::vector<size_t> free_hosts_;
  double duty_ = 1;
};

}  // namespace

Scenario random_scenario(Dice& dice, Size size, Traffic traffic, size_t faults) {
  std::vector<Fault> chosen(faults);
  for (Fault& fault : chosen) {
    fault = dice.chance(0.03) ? Fault::kLoop : static_cast<Fault>(dice.whole(0, 3));
  }
  return Stage(dice, size, traffic).build(chosen);
}

}  // namespace ibscope::packets
