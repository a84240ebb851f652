// Drives one adapter through random increments, saturation, clears, lost MADs, restarts and moves of its LID,
// and compares what is exported with an account of the truth that is kept here, from what crosses the wire.

#include <random>

#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"
#include "tests/support/log_capture.h"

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
  size_t lid_moves = 0;
  size_t unattributed = 0;
  size_t read_after_a_move = 0;
};

class AccumulationRun : public FabricFixture {
 public:
  AccumulationRun(unsigned seed, Findings& findings) : random_(seed), findings_(findings) {
    state_path = dir_.path("state");
    mad_settings.allow_clears = seed % 2 == 0;
    loss_ = seed % 3 == 0 ? 0 : 0.15;
    // Most runs are gentle enough to stay knowable for long.
    roughness_ = seed % 4 == 3 ? 0.3 : 0.02;
    lid_moves_ = seed % 5 < 2 ? 0.1 : 0;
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
      if (step > 0 && chance(lid_moves_)) {
        move_lid();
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

  // Host C takes the LID, with counters that differ from B's a little or a lot. B goes down, gets C's old LID
  // or gets a new one. Some sweeps pass before a walk finds that out.
  void move_lid() {
    fabric.port(kHostC).narrow = fabric.port(kHostB).narrow;
    fabric.port(kHostC).wide = fabric.port(kHostB).wide;
    fabric.port(kHostC).count(Counter::kXmitData, 100);
    const bool swapped = chance(0.3);
    const bool down = !swapped && chance(0.5);
    for (const Counter counter : kTracked) {
      // Two nodes that swap LIDs can be told apart only by a counter that falls or by errors.
      if (chance(0.5) || (swapped && counter == Counter::kSymbolError)) {
        fabric.port(kHostC).count(counter, spec_of(counter).narrow.maximum() / 5);
      }
    }
    lids_are_stale_ = true;
    const Lid lid_of_c = fabric.port(kHostC).lid;
    fabric.set_lid(kHostC, fabric.port(kHostB).lid);
    fabric.set_lid(kHostB, swapped ? lid_of_c : next_lid_++);
    if (down) {
      fabric.unlink(kHostB);
    }
    for (int sweeps = 0; sweeps == 0 || chance(0.5); ++sweeps) {
      EXPECT_EQ(Scrape(try_sweep().snapshot).count("port_transmit_wait_ticks_total", at(kHostB)), 0U);
    }
    fabric.link(kHostB, kToHostB);
    walk();
    lids_are_stale_ = false;
    ++findings_.lid_moves;
    moved_ = true;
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
    if (exchange.node == nullptr || exchange.node->guid != kHostB.guid) {
      return;
    }
    if (exchange.mad_class() != MadClass::kPerf) {
      // Nobody can tell whose a reading is that shows a fall, unless another gets through after the SMP.
      awaiting_second_reading_ = std::exchange(fall_delivered_, false) || awaiting_second_reading_;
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
    if (exchange.node == nullptr || exchange.node->guid != kHostB.guid ||
        exchange.mad_class() != MadClass::kPerf) {
      return;
    }
    exchange.lost = chance(loss_);
    // What is asked at a LID that the exporter takes for C's is not a reading of B.
    if (exchange.lost || exchange.is_set() || exchange.attribute() != perf_attribute::kPortCounters ||
        lids_are_stale_) {
      return;
    }
    for (const Counter counter : kTracked) {
      Account& account = accounts_[counter];
      const bool hidden_by_restart = awaiting_first_reading_ && !account.ever_cleared_in_sight;
      const bool in_sight = hardware(counter) < account.last_delivered && !hidden_by_restart;
      account.knowable &= !account.unseen_clear || in_sight;
      account.ever_cleared_in_sight |= in_sight;
      fall_delivered_ |= in_sight;
      account.last_delivered = hardware(counter);
      account.unread_events = account.unseen_clear = false;
    }
    awaiting_first_reading_ = awaiting_second_reading_ = false;
  }

  void check(const Scrape& scrape) {
    const bool unattributed = std::exchange(awaiting_second_reading_, false) &&
                              scrape.count("port_transmit_wait_ticks_total", at(kHostB)) == 0;
    findings_.unattributed += unattributed ? 1 : 0;
    fall_delivered_ = false;
    for (auto& [counter, account] : accounts_) {
      account.knowable &= !unattributed;
    }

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
      findings_.read_after_a_move += moved_ && account.knowable ? 1 : 0;
      account.exported = value;
      account.may_reset = false;
    }
  }

  TempDir dir_;
  std::mt19937_64 random_;
  Findings& findings_;
  double loss_ = 0;
  double lid_moves_ = 0;
  bool moved_ = false;
  bool lids_are_stale_ = false;
  Lid next_lid_ = 100;
  LogCapture logged_;
  double roughness_ = 0;
  bool awaiting_first_reading_ = false;
  bool fall_delivered_ = false;
  bool awaiting_second_reading_ = false;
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
  EXPECT_GT(findings.lid_moves, 100U);
  EXPECT_LT(findings.unattributed, 30U);
  EXPECT_GT(findings.read_after_a_move, 500U);
  RecordProperty("exact", static_cast<int>(findings.exact + findings.exact_after_clears));
  RecordProperty("unattributed", static_cast<int>(findings.unattributed));
  RecordProperty("lid_moves", static_cast<int>(findings.lid_moves));
  RecordProperty("bounded", static_cast<int>(findings.bounded));
}

}  // namespace
}  // namespace ibscope::test
