#include "lab/packets/workload.h"

namespace ibscope::packets {
namespace {

Step shift(const std::vector<size_t>& hosts, size_t distance, size_t packets) {
  Step step;
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    step.push_back({hosts[rank], hosts[(rank + distance) % hosts.size()], packets});
  }
  return step;
}

}  // namespace

std::vector<Step> ring_all_reduce(const std::vector<size_t>& hosts, size_t packets, size_t steps) {
  return {steps, shift(hosts, 1, packets / steps)};
}

std::vector<Step> pairwise_all_to_all(const std::vector<size_t>& hosts, size_t packets) {
  std::vector<Step> steps;
  for (size_t distance = 1; distance < hosts.size(); ++distance) {
    steps.push_back(shift(hosts, distance, 1 + packets / (hosts.size() - 1)));
  }
  return steps;
}

std::vector<Step> all_to_all(const std::vector<size_t>& hosts, size_t packets) {
  Step all;
  for (const Step& step : pairwise_all_to_all(hosts, packets)) {
    all.insert(all.end(), step.begin(), step.end());
  }
  return {all};
}

std::vector<Step> permutations(const std::vector<size_t>& hosts, size_t packets, size_t steps, Dice& dice) {
  std::vector<Step> all;
  while (all.size() < steps) {
    all.push_back(shift(dice.shuffled(hosts), 1, packets / steps));
  }
  return all;
}

std::vector<Step> checkpoint(const std::vector<size_t>& writers, const std::vector<size_t>& servers,
                             size_t packets) {
  Step step;
  for (const size_t writer : writers) {
    step.push_back({writer, servers[step.size() % servers.size()], packets});
  }
  return {step};
}

}  // namespace ibscope::packets
