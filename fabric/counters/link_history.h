#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "fabric/counters/sweep.h"

namespace ibscope {

// The counters that speak of a link's own cable and ports, and not of the traffic on it.
inline constexpr std::array kLinkErrorCounters{
    Counter::kLinkDowned, Counter::kLinkErrorRecovery,        Counter::kSymbolError,
    Counter::kRcvErrors,  Counter::kLocalLinkIntegrityErrors, Counter::kExcessiveBufferOverrunErrors};

constexpr bool is_link_error(Counter counter) {
  return std::find(kLinkErrorCounters.begin(), kLinkErrorCounters.end(), counter) != kLinkErrorCounters.end();
}

// The drops and errors of each link over the last day, at both of its ends.
class LinkHistory {
 public:
  static constexpr std::chrono::hours kKeptFor{24};
  // How long after its last error a spell is still taken for a present fault.
  static constexpr std::chrono::hours kCurrentFor{1};
  // Errors that are further apart belong to separate spells. A large host's reboot takes nearly this long.
  static constexpr std::chrono::minutes kGapBetweenSpells{15};
  static constexpr size_t kMostSpells = 10;  // Of one link. Even so they reach back for kCurrentFor.
  static constexpr size_t kMostJobs = 4;     // Of one spell.
  // Firmware, a network boot and the driver may each reset the link.
  static constexpr uint64_t kMostDropsOfABoot = 3;

  struct Link {
    std::string device;  // Only for this host's ports, whose GUIDs may be unset.
    PortId one;
    std::optional<PortId> other = {};

    auto operator<=>(const Link&) const = default;
  };

  // The link dropped together with all others of the host or the switch at one of its ends.
  struct Restart {
    // The weakest explanation first.
    enum class Of : uint8_t { kHostWithOneLink, kSwitch, kHost };

    Of of = Of::kHost;
    uint8_t end = 0;
    // The fewest that any of those links had.
    uint64_t drops = 0;
    uint64_t drops_under_jobs = 0;
  };

  struct Spell {
    // An outage holds what was counted while the link went down, was down or came up. Any other spell holds
    // the errors of a link that stayed up.
    bool outage = false;
    TimePoint since;      // The last reading before it began.
    TimePoint first;      // The first reading that showed it.
    TimePoint last;       // The last reading that showed a rise.
    TimePoint unsettled;  // `last`, or the last reading of an outage at which the link was not up.
    std::array<std::array<uint64_t, kLinkErrorCounters.size()>, 2> counts = {};  // For each end.
    uint64_t drops_under_jobs = 0;
    std::vector<std::string> jobs = {};  // Those that ran when it dropped, since a drop may end them.
    bool counters_restarted = false;
    std::optional<Restart> restart = {};
    bool closed = false;  // It was of a cable that has been replaced, and holds no counts.

    // Both ends count the same drop.
    uint64_t drops() const { return std::max(counts[0][0], counts[1][0]); }
    bool has_errors() const;
    // Whether it is no more than the few stray errors that sound links have.
    bool is_slight() const;
    bool is_current(TimePoint now) const;
    bool is_explained_by_restart() const;
  };

  // Both are null for an end that was not read.
  struct Readings {
    const PortSample* before = nullptr;
    const PortSample* after = nullptr;
  };

  using Links = std::map<Link, std::vector<Spell>>;

  // Returns a copy that costs nothing until either of the two is changed.
  LinkHistory share();

  // `stayed_up` is false if the link was not Active at either reading. Returns the link's outage if these
  // readings show a further drop, and null otherwise.
  Spell* note(const Link& link, const std::array<Readings, 2>& ends, bool stayed_up, TimePoint now);
  // Returns null unless an outage of the link can still go on.
  Spell* open_outage(const Link& link, TimePoint now) { return open_spell(link, true, now); }
  bool has_open_outage(const Link& link, TimePoint now) const;
  // Forgets what the link has counted in the spells that began up to `time`.
  void start_afresh(const Link& link, TimePoint time);
  void forget_old(TimePoint now);
  void forget_links_if(const auto& is_gone) {
    std::erase_if(links_to_change(), [&](const auto& entry) { return is_gone(entry.first); });
  }

  const Links& links() const { return shared_ ? *shared_ : own_; }
  std::span<const Spell> spells_of(const Link& link) const;

 private:
  Spell* open_spell(const Link& link, bool outage, TimePoint now);
  Spell& begin_spell(const Link& link, Spell spell);

  Links& links_to_change();

  // Only one of the two is in use.
  Links own_;
  std::shared_ptr<const Links> shared_;
};

// Gives the same for both ends of a link.
LinkHistory::Link link_of(const Topology& topology, size_t port);

}  // namespace ibscope
