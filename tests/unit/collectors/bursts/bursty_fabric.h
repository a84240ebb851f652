#pragma once

#include "collectors/bursts/collector.h"
#include "fabric/congestion/fabric_congestion.h"
#include "fabric/counters/analysed_sweep.h"
#include "tests/support/fabric_fixture.h"
#include "tests/support/log_capture.h"
#include "tests/support/on_off.h"

namespace ibscope::test {

// The small fabric, with counters that follow the clock. For 40% of the time, the link to host B is full and
// the right switch waits for it. The link to this host is as busy, but at other moments.
class BurstyFabric : public FabricFixture {
 protected:
  static constexpr PortId kFeeder{kRight, 8};
  static constexpr PortId kToSelf{kLeft, 1};

  struct Load {
    OnOff sending;
    OnOff waiting = {};
    uint64_t words_counted = 0;
    uint64_t ticks_counted = 0;
  };

  struct Sent {
    TimePoint time;
    Guid node;
    MadClass mad_class;
    bool node_was_busy;
  };

  BurstyFabric() {
    fabric.on_request = [this](fake::Exchange& exchange) {
      const TimePoint now = clock.now();
      sent.push_back({now, exchange.node->guid, exchange.mad_class(), exchange.node->busy_until > now});
      count_until_now({exchange.node->guid, exchange.port_select()});
      if (meddle) {
        meddle(exchange);
      }
    };
  }

  // Sweeps, names the suspects as the congestion collector would, and leaves in `sent` what the watches send.
  Scrape watch(const FlagValues& flags = {}, Duration until_next_sweep = kInterval) {
    const auto meddle_with_watch = std::exchange(meddle, nullptr);
    if (!std::exchange(started_, true)) {
      walk();
      sweep();
      collectors::CollectorSpec spec = collectors::bursts_collector();
      spec.schedule.timeout = until_next_sweep;
      start(spec, flags);
    }
    sweep();
    const std::shared_ptr<const AnalysedSweep> swept = result<AnalysedSweep>();
    publish(std::make_shared<const FabricCongestion>(FabricCongestion{
        .fabric = swept->fabric, .rates = swept->rates, .roots = {}, .burst_suspects = suspects}));
    sent.clear();
    meddle = meddle_with_watch;
    watch_start = clock.now();
    return scrape("bursts");
  }

  size_t sent_to(Guid node) const {
    return std::count_if(sent.begin(), sent.end(), [&](const Sent& mad) { return mad.node == node; });
  }

  static double while_feeder_waits(const Scrape& scrape, PortId exit, PortId feeder = kFeeder) {
    return scrape.value("burst_exit_utilisation_ratio", at(exit, {{"feeder_guid", format_guid(feeder.guid)}}))
        .value_or(-1);
  }
  static std::optional<double> watches(const Scrape& scrape, const std::string& outcome) {
    return scrape.value("burst_watches_total", {{"outcome", outcome}});
  }

  LogCapture logged;
  std::map<PortId, Load> loads{{kFeeder, {{0.3, 0.4}, {0.7, 0.4}}},
                               {kHostB, {{0.3, 0.4, 0.1, 0.05}, {0.7, 0.4, 0.1, 0.05}}},
                               {kToHostB, {{1, 0.4}}},
                               {kToSelf, {{1, 0.4, 0.1, 0.05}}}};
  std::vector<BurstSuspect> suspects{{kLeft, {kFeeder}, {kToSelf, kToHostB}}};
  std::map<Guid, double> refresh_seconds;
  std::function<void(fake::Exchange&)> meddle;
  std::vector<Sent> sent;
  TimePoint watch_start;

 private:
  void count_until_now(PortId id) {
    const auto found = loads.find(id);
    if (found == loads.end()) {
      return;
    }
    Load& load = found->second;
    fake::Port& port = fabric.port(id);
    const double time = last_refresh(to_seconds(clock.now() - epoch_), refresh_seconds[id.guid]);
    const auto advance = [&](Counter counter, uint64_t& counted, double seconds, double bytes_per_count) {
      const auto total =
          std::max(counted, static_cast<uint64_t>(seconds * port.rate.bytes_per_second() / bytes_per_count));
      port.count(counter, total - std::exchange(counted, total));
    };
    advance(Counter::kXmitData, load.words_counted, load.sending.until(time), 4);
    advance(Counter::kXmitWait, load.ticks_counted, load.waiting.until(time), 8);
  }

  const TimePoint epoch_ = clock.now();
  bool started_ = false;
};

}  // namespace ibscope::test
