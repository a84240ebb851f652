#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "fabric/congestion/wait_shares.h"

namespace ibscope {

// By feeder: the exits that are nearly as likely to hold it up as the likeliest, which comes first.
using WaitShares = std::vector<std::vector<WaitShare>>;

// Adds a switch's waits to `shares`, which has an entry for each port.
void keep_likely_shares(const std::vector<FeederWait>& waits, WaitShares& shares);

// Which root each waiting port belongs to. Congestion spreads against the traffic, so claims spread upstream
// from the roots, and a port goes to the one with the likeliest chain of shares. Roots go by number.
class Claims {
 public:
  explicit Claims(const WaitShares& shares);

  std::optional<size_t> root_at(size_t port) const { return known(root_at_[port]); }
  std::optional<size_t> owner_of(size_t port) const { return known(owner_of_[port]); }

  // The ports behind these two are claimed by the next spread(), so that several roots can compete.
  void add_root(size_t port, size_t root);
  void give(size_t port, size_t root);
  void spread();

 private:
  static constexpr size_t kNobody = SIZE_MAX;

  struct Hold {
    size_t feeder;
    double share;
  };
  struct Claim {
    double likelihood;
    size_t port;
    size_t root;
    size_t exit;
    size_t taken = 0;  // How many feeders the exit had when the likelihood was worked out.

    auto operator<=>(const Claim&) const = default;
  };

  static std::optional<size_t> known(size_t root) {
    return root == kNobody ? std::nullopt : std::optional(root);
  }
  void claim_feeders(size_t exit, size_t root, double likelihood);
  void take(size_t port, size_t root, double likelihood);

  std::priority_queue<Claim> pending_;
  // All four are by port.
  std::vector<std::vector<Hold>> held_by_;
  std::vector<size_t> root_at_;
  std::vector<size_t> owner_of_;
  std::vector<size_t> feeders_taken_;
};

}  // namespace ibscope
