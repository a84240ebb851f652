#pragma once

#include "lab/packets/dice.h"

namespace ibscope::packets {

struct Message {
  size_t from = 0;
  size_t to = 0;
  size_t packets = 0;
};

// A host sends its messages of a step side by side, a packet of each in turn.
using Step = std::vector<Message>;

// A closed loop: a step begins when the last packet of the one before has been taken in. After its last step
// the job computes, and then begins again. No host sends for two jobs.
struct Job {
  std::vector<Step> steps;
  double duty = 1;  // The share of the time in which it communicates.
  double pace = 1;  // The most packets that one of its hosts sends in a slot.
  size_t first_slot = 0;
};

// `packets` is what each host sends in one pass through the steps.
std::vector<Step> ring_all_reduce(const std::vector<size_t>& hosts, size_t packets, size_t steps);
// Each host sends to all others at once.
std::vector<Step> all_to_all(const std::vector<size_t>& hosts, size_t packets);
// In step n, each host sends to the nth after it.
std::vector<Step> pairwise_all_to_all(const std::vector<size_t>& hosts, size_t packets);
// Each step has another random permutation.
std::vector<Step> permutations(const std::vector<size_t>& hosts, size_t packets, size_t steps, Dice& dice);
// The writers are dealt out among the servers.
std::vector<Step> checkpoint(const std::vector<size_t>& writers, const std::vector<size_t>& servers,
                             size_t packets);

}  // namespace ibscope::packets
