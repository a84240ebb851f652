#include "fabric/counters/link_history.h"

#include <numeric>
#include <utility>

#include "fabric/analysis/links.h"
#include "fabric/counters/rising_errors.h"

namespace ibscope {
namespace {

static_assert(kLinkErrorCounters[0] == Counter::kLinkDowned &&
              kLinkErrorCounters[1] == Counter::kLinkErrorRecovery);

constexpr double kMostStrayErrors = 10;

using LinkCounts = std::array<uint64_t, kLinkErrorCounters.size()>;

LinkCounts link_errors_between(const LinkHistory::Readings& end) {
  LinkCounts rises{};
  for (size_t index = 0; end.before != nullptr && index < rises.size(); ++index) {
    const std::optional<uint64_t> from = end.before->totals.get(kLinkErrorCounters[index]);
    const std::optional<uint64_t> to = end.after->totals.get(kLinkErrorCounters[index]);
    rises[index] = from && to && *to > *from ? *to - *from : 0;
  }
  return rises;
}

bool traffic_total_fell(const LinkHistory::Readings& end) {
  const std::optional<uint64_t> to =
      end.after != nullptr ? end.after->totals.get(Counter::kRcvData) : std::nullopt;
  return to && end.before->totals.get(Counter::kRcvData) > to;
}

double errors_besides_drops(const LinkHistory::Spell& spell) {
  double sum = 0;
  for (const LinkCounts& end : spell.counts) {
    sum = std::accumulate(end.begin() + 1, end.end(), sum,
                          [](double so_far, uint64_t count) { return so_far + static_cast<double>(count); });
  }
  return sum;
}

std::optional<size_t> find_open_spell(std::span<const LinkHistory::Spell> spells, bool outage,
                                      TimePoint now) {
  const auto open = std::find_if(spells.begin(), spells.end(), [&](const LinkHistory::Spell& spell) {
    return spell.outage == outage && !spell.closed && now - spell.unsettled <= LinkHistory::kGapBetweenSpells;
  });
  return open == spells.end() ? std::nullopt : std::optional<size_t>(open - spells.begin());
}

}  // namespace

bool LinkHistory::Spell::has_errors() const {
  return errors_besides_drops(*this) > 0;
}

bool LinkHistory::Spell::is_slight() const {
  return !outage && counts[0][1] == 0 && counts[1][1] == 0 && errors_besides_drops(*this) <= kMostStrayErrors;
}

bool LinkHistory::Spell::is_current(TimePoint now) const {
  return now - last <= (is_slight() ? Duration(RisingErrors::kQuietTime) : Duration(kCurrentFor));
}

bool LinkHistory::Spell::is_explained_by_restart() const {
  if (!restart) {
    return false;
  }
  if (restart->of != Restart::Of::kHostWithOneLink) {
    return drops() <= restart->drops ||
           (drops() - restart->drops < kMostDropsOfABoot && drops_under_jobs <= restart->drops_under_jobs);
  }
  // An adapter that has counted the drop itself, and has kept its counters, was running all the while.
  const bool nothing_against = drops_under_jobs == 0 && !has_errors() && counts.at(restart->end)[0] == 0;
  return drops() <= kMostDropsOfABoot && (counters_restarted || nothing_against);
}

LinkHistory::Spell* LinkHistory::note(const Link& link, const std::array<Readings, 2>& ends, bool stayed_up,
                                      TimePoint now) {
  const std::array rises{link_errors_between(ends[0]), link_errors_between(ends[1])};
  const bool dropped = rises[0][0] > 0 || rises[1][0] > 0;
  const bool restarted = traffic_total_fell(ends[0]) || traffic_total_fell(ends[1]);
  Spell* spell = dropped || restarted || !stayed_up ? open_outage(link, now) : nullptr;
  if (spell != nullptr) {
    spell->unsettled = now;
    spell->counters_restarted |= restarted;
  }
  if (rises == decltype(rises){}) {
    return nullptr;
  }
  if (spell == nullptr && !dropped) {
    spell = open_spell(link, false, now);
  }
  if (spell == nullptr) {
    spell = &begin_spell(link, {.outage = dropped,
                                .since = now,
                                .first = now,
                                .last = now,
                                .unsettled = now,
                                .counters_restarted = restarted});
  }
  const uint64_t drops_before = spell->drops();
  for (size_t end = 0; end < ends.size(); ++end) {
    if (rises.at(end) != LinkCounts{}) {
      spell->since = std::min(spell->since, ends.at(end).before->time);
      LinkCounts& counts = spell->counts.at(end);
      std::transform(counts.begin(), counts.end(), rises.at(end).begin(), counts.begin(), std::plus());
    }
  }
  // An end that could not be read while the link was down reports the same drop late.
  const bool dropped_again = spell->drops() > drops_before;
  const auto has_errors = [](const LinkCounts& end) {
    return std::any_of(end.begin() + 1, end.end(), [](uint64_t count) { return count > 0; });
  };
  if (dropped_again || has_errors(rises[0]) || has_errors(rises[1])) {
    spell->last = spell->unsettled = now;
  }
  return dropped_again ? spell : nullptr;
}

void LinkHistory::start_afresh(const Link& link, TimePoint time) {
  if (!links().contains(link)) {
    return;
  }
  const auto found = links_to_change().find(link);
  std::erase_if(found->second, [time](const Spell& spell) { return spell.first <= time && !spell.outage; });
  // An outage stays without its counts, since it still explains the discards around it.
  for (Spell& spell : found->second) {
    if (spell.first <= time) {
      spell = {.outage = true,
               .since = spell.since,
               .first = spell.first,
               .last = spell.last,
               .unsettled = spell.unsettled,
               .closed = true};
    }
  }
}

void LinkHistory::forget_old(TimePoint now) {
  const auto is_old = [now](const Spell& spell) {
    return now - spell.last > kKeptFor ||
           (now - spell.unsettled > kCurrentFor && spell.is_explained_by_restart());
  };
  if (std::none_of(links().begin(), links().end(), [&](const auto& link) {
        return link.second.empty() || std::any_of(link.second.begin(), link.second.end(), is_old);
      })) {
    return;
  }
  Links& all = links_to_change();
  for (auto link = all.begin(); link != all.end();) {
    std::erase_if(link->second, is_old);
    link = link->second.empty() ? all.erase(link) : std::next(link);
  }
}

LinkHistory LinkHistory::share() {
  if (!shared_) {
    shared_ = std::make_shared<const Links>(std::exchange(own_, {}));
  }
  return *this;
}

LinkHistory::Links& LinkHistory::links_to_change() {
  if (shared_) {
    own_ = *std::exchange(shared_, nullptr);
  }
  return own_;
}

std::span<const LinkHistory::Spell> LinkHistory::spells_of(const Link& link) const {
  const auto found = links().find(link);
  return found == links().end() ? std::span<const Spell>() : found->second;
}

bool LinkHistory::has_open_outage(const Link& link, TimePoint now) const {
  return find_open_spell(spells_of(link), true, now).has_value();
}

LinkHistory::Spell* LinkHistory::open_spell(const Link& link, bool outage, TimePoint now) {
  const std::optional<size_t> open = find_open_spell(spells_of(link), outage, now);
  return open ? &links_to_change().at(link).at(*open) : nullptr;
}

LinkHistory::Spell& LinkHistory::begin_spell(const Link& link, Spell spell) {
  std::vector<Spell>& spells = links_to_change()[link];
  if (spells.size() == kMostSpells) {
    spells.erase(std::min_element(spells.begin(), spells.end(), [](const Spell& one, const Spell& other) {
      return one.unsettled < other.unsettled;
    }));
  }
  return spells.emplace_back(std::move(spell));
}

LinkHistory::Link link_of(const Topology& topology, size_t port) {
  const PortId id = topology.ports()[port].id;
  const std::optional<size_t> peer = cabled_peer(topology, port);
  if (!peer) {
    return {{}, id};
  }
  const PortId peer_id = topology.ports()[*peer].id;
  return {{}, std::min(id, peer_id), std::max(id, peer_id)};
}

}  // namespace ibscope
