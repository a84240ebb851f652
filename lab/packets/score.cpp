#include "lab/packets/score.h"

#include <algorithm>
#include <set>

#include "lab/packets/truth.h"

namespace ibscope::packets {
namespace {

constexpr double kThrottledFrom = 0.1;
constexpr double kNoticedFrom = 0.01;
constexpr double kSevereFrom = 0.15;

struct Judge {
  const Scenario& scenario;
  const std::vector<LinkRecord>& records;
  const Readings& readings;
  Score& score;
  const Network& network = scenario.network;
  const std::map<size_t, TrueRoot> truth = true_roots(network, records);

  // Any port of a loop names it.
  size_t link_of(const Root& root) const {
    const size_t link = readings.link_of_port[root.port];
    return records[link].loop.value_or(link);
  }

  bool waited_for(size_t port, const Root& root) const {
    const std::map<size_t, double>& shares = records[readings.link_of_port[port]].waiting_for;
    const auto own = shares.find(link_of(root));
    return own != shares.end() &&
           (own->second >= kRightFrom || std::none_of(shares.begin(), shares.end(), [&](const auto& other) {
              return other.second > own->second;
            }));
  }

  // Returns the roots that are right, by their link.
  std::map<size_t, const Root*> score_names(const std::vector<Root>& roots, bool healthy) const {
    std::map<size_t, const Root*> named;
    bool alarmed = false;
    for (const Root& root : roots) {
      // A loop that is named twice has one name too many.
      const bool right = truth.contains(link_of(root)) && named.emplace(link_of(root), &root).second;
      (root.suspected ? score.suspected_precision : score.precision).count(right);
      alarmed = alarmed || (!root.suspected && !right);
      if (right && !root.suspected) {
        const std::string_view cause = truth.at(link_of(root)).cause;
        score_jobs(link_of(root), root);
        score.cause.count(to_string(root.cause) == cause);
        score.cause_by_cause[cause].count(to_string(root.cause) == cause);
      }
    }
    if (healthy) {
      score.healthy_alarmed.count(alarmed);
    }
    return named;
  }

  void score_misses(const std::map<size_t, const Root*>& named) const {
    std::optional<std::pair<double, bool>> worst;
    for (const auto& [link, root] : truth) {
      if (root.needed()) {
        const bool confirmed = named.contains(link) && !named.at(link)->suspected;
        score.recall.count(confirmed);
        (root.longest_hold >= kSevereFrom ? score.recall_of_severe : score.recall_of_mild).count(confirmed);
        score.recall_by_cause[root.cause].count(confirmed);
        score.recall_with_suspected.count(named.contains(link));
        worst = std::max(worst, std::optional(std::pair(root.waiting, confirmed)));
      }
    }
    if (worst) {
      score.worst_root.count(worst->second);
    }
  }

  void score_jobs(size_t link, const Root& root) const {
    std::set<size_t> held;
    std::set<size_t> named;
    for (size_t job = 0; job < scenario.jobs.size(); ++job) {
      for (const Message& message : scenario.jobs[job].steps.front()) {
        const size_t own = network.devices[message.from].links.front();
        if (records[own].waiting_for.contains(link) && records[own].waiting_for.at(link) >= kNoticedFrom) {
          held.insert(job);
        }
        if (std::any_of(root.held_senders.begin(), root.held_senders.end(), [&](const HeldSender& sender) {
              return readings.link_of_port[sender.port] == own;
            })) {
          named.insert(job);
        }
      }
    }
    if (held.size() == 1) {
      named.erase(*held.begin());
      score.one_job_taken_for_two.count(!named.empty());
    }
  }

  void score_victims(const std::vector<Root>& roots) const {
    std::set<size_t> named;
    for (const Root& root : roots) {
      for (const Victim& victim : root.victims) {
        if (!victim.suspected && !root.suspected) {
          score.victims.count(waited_for(victim.port, root));
        }
      }
      for (const HeldSender& sender : root.held_senders) {
        const size_t link = readings.link_of_port[sender.port];
        named.insert(link);
        score.named_throttled.count(records[link].waiting >= kRightFrom);
        if (!root.suspected) {
          score.named_rightly.count(waited_for(sender.port, root));
        }
      }
    }
    for (size_t port = 0; port < records.size(); ++port) {
      const size_t link = readings.link_of_port[port];
      if (network.is_host(network.links[link].from) && records[link].waiting >= kThrottledFrom) {
        score.throttled_named.count(named.contains(link));
        if (!readings.later.ports[port].saturated.has(Counter::kXmitWait)) {
          score.readable_named.count(named.contains(link));
        }
      }
    }
  }
};

}  // namespace

void score_diagnosis(const Scenario& scenario, const std::vector<LinkRecord>& records,
                     const Readings& readings, const std::vector<Root>& roots, bool healthy, Score& score) {
  const Judge judge{scenario, records, readings, score};
  judge.score_misses(judge.score_names(roots, healthy));
  judge.score_victims(roots);
}

}  // namespace ibscope::packets
