// Drives one adapter through random increments, saturation, clears, lost MADs and restarts, and holds what is
// exported against an account of the truth that is kept here, from what crosses the wire.

#include <random>

#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

constexpr std::array kTracked{Counter::kLocalLinkIntegrityErrors, Counter::kLinkDowned, Counter::kSymbolError,
                              Counter::kXmitWait};

struct Account {
  uint64_t truth = 0;
  uint64_t last_delivered = 0;  // The last reading that reached the exporter.
  bool unread_events = false;
  bool unseen_clear = false;
  bool ever_cleared_in_sight = false;
  bool knowable = true;  // False once something happened that no reader could have known.
  uint64_t exported = 0;
  bool may_reset = false;
};

struct Findings {
  size_t exact = 0;
  size_t exact_after_clears = 0;
  size_t bounded = 0;
};

class AccumulationRun : public FabricFixture {
 public:
  AccumulationRun(unsigned seed, Findings& findings) : random_(seed), findings_(findings) {
    state_path = dir_.path("state");
    mad_settings.allow_clears = seed % 2 == 0;
    loss_ = seed % 3 == 0 ? 0 : 0.15;
    // Most runs are gentle enough to stay knowable for long.
    roughness_ = seed % 4 == 3 ? 0.3 : 0.02;
    fabric.on_request = [this](fake::Exchange& exchange) { on_request(exchange); };
    fabric.on_reply = [this](fake::Exchange& exchange) { on_reply(exchange); };
  }

  void TestBody() override {
    for (int step = 0; step < 40 && !HasFailure(); ++step) {
      const bool clear = chance(0.15);
      if (clear && !chance(roughness_)) {
        clear_from_outside();
      }
      count_events();
      if (clear && chance(roughness_)) {
        clear_from_outside();
      }
      if (chance(0.1)) {
        restart_and_account();
      }
      check(Scrape(try_sweep().snapshot));
    }
  }

 private:
  bool chance(double probability) { return std::bernoulli_distribution(probability)(random_); }
  uint64_t& hardware(Counter counter) { return fabric.port(kHostB).narrow.at(static_cast<size_t>(counter)); }

  void count_events() {
    for (const Counter counter : kTracked) {
      const uint64_t maximum = spec_of(counter).narrow.maximum();
      const uint64_t most = chance(roughness_) ? 2 * maximum : maximum / 7;
      const uint64_t events = std::uniform_int_distribution<uint64_t>(0, most)(random_);
      Account& account = accounts_[counter];
      account.truth += events;
      account.unread_events |= events > 0;
      account.knowable &= hardware(counter) + events <= maximum;
      fabric.port(kHostB).count(counter, events);
    }
  }

  void account_for_clear(Counter counter) {
    Account& account = accounts_[counter];
    account.knowable &= !account.unread_events;
    account.unseen_clear |= hardware(counter) > 0;
  }

  void clear_from_outside() {
    for (const Counter counter : kTracked) {
      account_for_clear(counter);
    }
    fabric.port(kHostB).clear_counters();
  }

  void restart_and_account() {
    restart_exporter();
    for (const Counter counter : kTracked) {
      // With nothing carried over nothing is stored, so a clear that falls into a restart is an ordinary
      // reset.
      Account& account = accounts_[counter];
      account.may_reset |= !account.ever_cleared_in_sight;
      account.knowable &= account.ever_cleared_in_sight || !account.unseen_clear;
    }
    awaiting_first_reading_ = true;
  }

  void on_request(fake::Exchange& exchange) {
    if (exchange.node->guid != kHostB.guid || exchange.mad_class() != MadClass::kPerf) {
      return;
    }
    exchange.lost = chance(loss_);
    const uint32_t select = read_be<uint16_t>(exchange.request, 66) | uint32_t{exchange.request[82]} << 16;
    for (const Counter counter : kTracked) {
      if (!exchange.lost && exchange.is_set() && (select >> spec_of(counter).narrow.clear_bit & 1) != 0) {
        account_for_clear(counter);
      }
    }
  }

  void on_reply(fake::Exchange& exchange) {
    if (exchange.node->guid != kHostB.guid || exchange.mad_class() != MadClass::kPerf) {
      return;
    }
    exchange.lost = chance(loss_);
    if (exchange.lost || exchange.is_set() || exchange.attribute() != perf_attribute::kPortCounters) {
      return;
    }
    for (const Counter counter : kTracked) {
      Account& account = accounts_[counter];
      const bool hidden_by_restart = awaiting_first_reading_ && !account.ever_cleared_in_sight;
      const bool in_sight = hardware(counter) < account.last_delivered && !hidden_by_restart;
      account.knowable &= !account.unseen_clear || in_sight;
      account.ever_cleared_in_sight |= in_sight;
      account.last_delivered = hardware(counter);
      account.unread_events = account.unseen_clear = false;
    }
    awaiting_first_reading_ = false;
  }

  void check(const Scrape& scrape) {
    for (const Counter counter : kTracked) {
      const CounterSpec& spec = spec_of(counter);
      const std::optional<std::string> text =
          counter == Counter::kXmitWait
              ? scrape.exact("port_transmit_wait_ticks_total", at(kHostB))
              : scrape.exact("port_errors_total", counter_at(kHostB, std::string(spec.label)));
      if (!text) {
        continue;
      }
      const uint64_t value = std::stoull(*text);
      Account& account = accounts_[counter];
      const bool plain_reset = account.may_reset && value == hardware(counter) && !account.knowable;
      EXPECT_TRUE(value >= account.exported || plain_reset) << spec.label << " fell to " << value;
      EXPECT_LE(value, account.truth) << spec.label;
      if (account.knowable) {
        EXPECT_EQ(value, account.truth) << spec.label;
        ++(account.ever_cleared_in_sight ? findings_.exact_after_clears : findings_.exact);
      } else {
        ++findings_.bounded;
      }
      account.exported = value;
      account.may_reset = false;
    }
  }

  TempDir dir_;
  std::mt19937_64 random_;
  Findings& findings_;
  double loss_ = 0;
  double roughness_ = 0;
  bool awaiting_first_reading_ = false;
  std::map<Counter, Account> accounts_;
};

TEST(SlowAccumulationProperty, NeverFallsNeverExceedsTheTruthAndEqualsItWhenItCanBeKnown) {
  Findings findings;
  for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    AccumulationRun(seed, findings).TestBody();
  }
  // Each part of the claim was put to the test.
  EXPECT_GT(findings.exact, 1000U);
  EXPECT_GT(findings.exact_after_clears, 1000U);
  EXPECT_GT(findings.bounded, 1000U);
  RecordProperty("exact", static_cast<int>(findings.exact + findings.exact_after_clears));
  RecordProperty("bounded", static_cast<int>(findings.bounded));
}

}  // namespace
}  // namespace ibscope::test
