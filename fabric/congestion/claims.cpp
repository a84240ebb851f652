#include "fabric/congestion/claims.h"

#include <algorithm>
#include <cmath>

namespace ibscope {
namespace {

// Of the share of a feeder's likeliest exit.
constexpr double kNearlyAsLikely = 0.5;
// This bounds the memory when all exits are alike.
constexpr size_t kMostLikelyExits = 8;
// Equal roots on one switch share out its feeders, because each one taken weakens a root's claim to the next.
constexpr double kClaimAfterEachFeeder = 0.9;

}  // namespace

void keep_likely_shares(const std::vector<FeederWait>& waits, WaitShares& shares) {
  for (const FeederWait& wait : waits) {
    const auto first = wait.shares.begin();
    const auto last = first + static_cast<std::ptrdiff_t>(std::min(wait.shares.size(), kMostLikelyExits));
    const auto unlikely = [&](const WaitShare& share) {
      return share.share < kNearlyAsLikely * first->share;
    };
    shares[wait.feeder].assign(first, std::find_if(first, last, unlikely));
  }
}

Claims::Claims(const WaitShares& shares)
    : held_by_(shares.size()),
      root_at_(shares.size(), kNobody),
      owner_of_(shares.size(), kNobody),
      feeders_taken_(shares.size()) {
  for (size_t feeder = 0; feeder < shares.size(); ++feeder) {
    for (const WaitShare& share : shares[feeder]) {
      held_by_[share.exit].push_back({feeder, share.share});
    }
  }
}

void Claims::add_root(size_t port, size_t root) {
  root_at_[port] = root;
  claim_feeders(port, root, 1);
}

void Claims::give(size_t port, size_t root) {
  take(port, root, 1);
}

void Claims::spread() {
  while (!pending_.empty()) {
    Claim claim = pending_.top();
    pending_.pop();
    size_t& taken = feeders_taken_[claim.exit];
    if (owner_of_[claim.port] != kNobody) {
      continue;
    }
    if (root_at_[claim.exit] != kNobody && claim.taken < taken) {
      claim.likelihood *= std::pow(kClaimAfterEachFeeder, taken - claim.taken);
      claim.taken = taken;
      pending_.push(claim);
    } else {
      ++taken;
      take(claim.port, claim.root, claim.likelihood);
    }
  }
}

void Claims::claim_feeders(size_t exit, size_t root, double likelihood) {
  for (const Hold& hold : held_by_[exit]) {
    if (owner_of_[hold.feeder] == kNobody) {
      pending_.push({likelihood * hold.share, hold.feeder, root, exit});
    }
  }
}

void Claims::take(size_t port, size_t root, double likelihood) {
  owner_of_[port] = root;
  // A root that is also a victim keeps its own feeders.
  if (root_at_[port] == kNobody) {
    claim_feeders(port, root, likelihood);
  }
}

}  // namespace ibscope
