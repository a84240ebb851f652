// One round of visits
//
//  1. Takes the ports that are due, the most overdue first, as far as the budget of MADs per second allows.
//  2. Verifies by SMP each endpoint whose identity was not confirmed just now, and skips those that fail.
//  3. Gets each port's PortCounters. If a counter is past half, clears it with a Set and reads it again.
//  4. Holds back a reading that is implausible, or that shows more errors without an SMP in this round. It
//     clears nothing on the strength of it, and accepts it only after another SMP has confirmed the endpoint.

#include "fabric/counters/clearer.h"

#include <algorithm>

#include "fabric/counters/verify_identities.h"
#include "support/log.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr int kMadsPerClear = 3;
constexpr Duration kBudgetBurst = 100ms;
constexpr Duration kPauseAfterFailedVisit = 1s;
// How long an SMP's confirmation of a LID is trusted. A visit itself reads too little to tell one node from
// another.
constexpr Duration kIdentityLife = 1s;
constexpr unsigned kClearsInVainWorthAWarning = 8;

}  // namespace

class Clearer::Round {
 public:
  explicit Round(Clearer& clearer)
      : clearer_(clearer),
        started_(clearer.clock_.now()),
        batch_([this](const Request& request, const Reply& reply) { handle(request, reply); }) {}

  void add(Visit& visit) {
    const TimePoint now = clearer_.clock_.now();
    visit.due = now + kPauseAfterFailedVisit;
    steps_.push_back({&visit});
    clearer_.budget_spent_until_ += kMadsPerClear * clearer_.mad_cost_;
    if (visit.errors_rose || now >= visit.endpoint->health.identity_confirmed_at() + kIdentityLife) {
      mark_unverified(*visit.endpoint);
    }
  }

  void run(Engines engines, const std::stop_token& stop) {
    verify_marked(engines.smp, stop);
    for (size_t index = 0; index < steps_.size(); ++index) {
      if (const Visit& visit = *steps_[index].visit; !visit.endpoint->health.identity_unverified()) {
        batch_.add({.lid = visit.endpoint->lid,
                    .attribute = perf_attribute::kPortCounters,
                    .payload = select_port(port_of(visit).id.number),
                    .tag = index});
      }
    }
    // Allow time for one attempt only: a port that is slow to answer must not keep the others waiting.
    engines.perf.run(batch_, {clearer_.clock_.now() + clearer_.settings_.timeout, stop});

    verify_marked(engines.smp, stop);
    for (const Step& step : steps_) {
      if (step.held_back && !step.visit->endpoint->health.identity_unverified()) {
        accept(step);
      }
    }
  }

 private:
  struct Step {
    Visit* visit;
    CounterValues values = {};
    TimePoint time = {};
    bool set_sent = false;
    bool held_back = false;
  };

  static Reading reading_of(const Step& step) { return {step.values, step.values.known(), step.time}; }

  const Port& port_of(const Visit& visit) const { return clearer_.endpoints_.topology().ports()[visit.port]; }

  void mark_unverified(SweptEndpoint& endpoint) {
    if (clearer_.settings_.allow_smps && !endpoint.health.identity_unverified()) {
      endpoint.health.set_identity_unverified(true);
      unverified_.push_back(&endpoint);
      clearer_.budget_spent_until_ += clearer_.mad_cost_;
    }
  }

  void verify_marked(Engine& smp, const std::stop_token& stop) {
    verify_identities(unverified_, smp, {clearer_.clock_.now() + clearer_.settings_.retry_cycle(), stop});
    unverified_.clear();
  }

  void handle(const Request& request, const Reply& reply) {
    Step& step = steps_[request.tag];
    SweptEndpoint& endpoint = *step.visit->endpoint;
    PortAccumulator& accumulator = clearer_.endpoints_.accumulator(step.visit->port);
    const uint8_t port = port_of(*step.visit).id.number;
    Request next = request;
    if (request.method == MadMethod::kSet) {
      next.method = MadMethod::kGet;
      next.payload = select_port(port);
      batch_.add_next(next);
      return;
    }
    if (!reply.ok()) {
      return;
    }
    decode_port_counters(reply.data, endpoint.capabilities.value_or(PerfCapabilities()).sources().narrow,
                         step.values);
    step.time = reply.time;
    const bool errors_rose = accumulator.shows_more_errors(step.values);
    step.visit->errors_rose = errors_rose || (step.set_sent && step.visit->errors_rose);
    if (!accumulator.is_plausible(reading_of(step), port_of(*step.visit).rate) ||
        (errors_rose && endpoint.health.identity_confirmed_at() <= started_)) {
      mark_unverified(endpoint);
    }
    // While the identity is unverified, the reply may be from another node's port, which we must not clear.
    step.held_back = endpoint.health.identity_unverified();
    if (step.held_back) {
      return;
    }
    accept(step);
    if (const CounterSet full = accumulator.past_half(); !full.empty() && !step.set_sent) {
      step.set_sent = true;
      accumulator.note_clear_sent(full, step.time);
      step.visit->due = accumulator.next_visit_due();
      if (accumulator.clears_in_vain() == kClearsInVainWorthAWarning) {
        log::warn("port {} does not let its counters be cleared; trying ever more seldom",
                  to_string(port_of(*step.visit).id));
      }
      next.method = MadMethod::kSet;
      next.payload = select_counters_to_clear(port, full);
      batch_.add_next(next);
    } else if (!step.set_sent) {
      clearer_.budget_spent_until_ -= (kMadsPerClear - 1) * clearer_.mad_cost_;
    }
  }

  void accept(const Step& step) {
    PortAccumulator& accumulator = clearer_.endpoints_.accumulator(step.visit->port);
    accumulator.accept(reading_of(step), clearer_.clears_);
    step.visit->due = accumulator.next_visit_due();
  }

  Clearer& clearer_;
  const TimePoint started_;
  Batch batch_;
  std::vector<Step> steps_;
  std::vector<SweptEndpoint*> unverified_;
};

Clearer::Clearer(EndpointTable& endpoints, Clock& clock, const MadSettings& settings,
                 unsigned mads_per_second, ClearCounts& clears)
    : endpoints_(endpoints),
      clock_(clock),
      settings_(settings),
      mad_cost_(Duration(1s) / mads_per_second),
      clears_(clears) {}

void Clearer::plan(const Sweep& sweep, TimePoint horizon) {
  visits_.clear();
  if (!settings_.allow_clears) {
    return;
  }
  for (SweptEndpoint& endpoint : endpoints_.all()) {
    for (const size_t port : endpoint.ports) {
      const TimePoint due = endpoints_.accumulator(port).next_visit_due();
      if (due < horizon && !sweep.ports[port].totals.known().empty()) {
        visits_.push_back({port, &endpoint, due});
      }
    }
  }
  std::sort(visits_.begin(), visits_.end(),
            [](const Visit& left, const Visit& right) { return left.port < right.port; });
}

bool Clearer::is_planned(size_t port) const {
  const auto found = std::partition_point(visits_.begin(), visits_.end(),
                                          [&](const Visit& visit) { return visit.port < port; });
  return found != visits_.end() && found->port == port;
}

TimePoint Clearer::next_due() const {
  TimePoint due = TimePoint::max();
  for (const Visit& visit : visits_) {
    if (!visit.endpoint->health.identity_unverified()) {
      due = std::min(due, visit.due);
    }
  }
  return std::max(due, budget_spent_until_);
}

void Clearer::visit_due(Engines engines, const std::stop_token& stop) {
  const TimePoint now = clock_.now();
  std::vector<Visit*> due;
  for (Visit& visit : visits_) {
    if (visit.due <= now && !visit.endpoint->health.identity_unverified()) {
      due.push_back(&visit);
    }
  }
  std::stable_sort(due.begin(), due.end(),
                   [](const Visit* left, const Visit* right) { return left->due < right->due; });

  Round round(*this);
  budget_spent_until_ = std::max(budget_spent_until_, now);
  for (size_t index = 0; index < due.size() && budget_spent_until_ < now + kBudgetBurst; ++index) {
    round.add(*due[index]);
  }
  round.run(engines, stop);
}

}  // namespace ibscope
