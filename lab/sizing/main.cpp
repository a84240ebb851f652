// Runs the topology, perf and congestion collectors on a busy fake fat tree whose counters are all 64 bits
// wide, and prints as JSON what that took.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "collectors/congestion/collector.h"
#include "collectors/context.h"
#include "collectors/perf/collector.h"
#include "collectors/runner.h"
#include "collectors/topology/collector.h"
#include "fabric/counters/analysed_sweep.h"
#include "lab/fake/fabric.h"
#include "lab/fake/simulated_clock.h"
#include "metrics/registry.h"
#include "support/error.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr int kSweeps = 4;

class MadCount final : public MadObserver {
 public:
  void sent(MadClass /*mad_class*/, MadMethod /*method*/) override { ++mads; }
  void received(MadClass /*mad_class*/, ReplyKind /*kind*/) override {}
  void round_trip(MadClass /*mad_class*/, Duration /*duration*/) override {}
  void timed_out(MadClass /*mad_class*/) override {}

  size_t mads = 0;
};

// Each port has a utilisation of its own, up to 0.95, and one in a hundred is stalled for the rest of the
// time.
void play_traffic(fake::Fabric& fabric, Duration duration) {
  uint32_t scatter = 0;
  for (auto& [guid, node] : fabric.nodes()) {
    for (fake::Port& port : node.ports) {
      if (!port.peer) {
        continue;
      }
      scatter += 0x9E3779B1;
      const double capacity = port.rate.bytes_per_second() * to_seconds(duration);
      const double bytes = capacity * 0.95 * scatter / UINT32_MAX;
      const auto words = static_cast<uint64_t>(bytes / 4);
      fake::Port& peer = fabric.port(*port.peer);
      port.count(Counter::kXmitData, words);
      port.count(Counter::kXmitPackets, words / 512);
      port.count(Counter::kUnicastXmitPackets, words / 513);
      port.count(Counter::kMulticastXmitPackets, words >> 28);
      peer.count(Counter::kRcvData, words);
      peer.count(Counter::kRcvPackets, words / 512);
      peer.count(Counter::kUnicastRcvPackets, words / 513);
      peer.count(Counter::kMulticastRcvPackets, words >> 28);
      port.count(Counter::kXmitWait,
                 static_cast<uint64_t>((capacity - bytes) / (scatter % 100 == 0 ? 8 : 8000)));
    }
  }
}

// Not getrusage(), whose peak starts from that of the process that started this one.
uint64_t peak_memory_bytes() {
  constexpr std::string_view kField = "VmHWM:";
  const std::string status = read_file("/proc/self/status", 65536);
  const size_t start = status.find(kField) + kField.size();
  return 1024 * parse_unsigned(trim(status.substr(start, status.find("kB", start) - start))).value();
}

template <typename Action>
double cpu_seconds_of(Action action) {
  const std::clock_t before = std::clock();
  action();
  return static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
}

void measure(unsigned pods, uint8_t switch_ports, const std::string& state_path) {
  fake::SimulatedClock clock;
  fake::Fabric fabric(clock);
  fake::build_fat_tree(fabric, pods, switch_ports);
  for (auto& [guid, node] : fabric.nodes()) {
    node.capabilities = fake::kWideErrors;
  }
  play_traffic(fabric, 30 * 24h);
  const uint64_t memory_of_the_fake = peak_memory_bytes();

  MadCount count;
  StateFile state(state_path);
  FabricAccess access(fabric, clock, count, {}, {});
  collectors::Context context{
      .clock = clock, .fabric = access, .state = state, .sources = choose_sources({}, access, clock, state)};
  metrics::Registry registry;
  collectors::ResultStore results;
  collectors::Runner topology(collectors::topology_collector(), context, results, {});
  collectors::Runner perf(collectors::perf_collector(), context, results, {});
  collectors::Runner congestion(collectors::congestion_collector(), context, results, {});
  const auto run = [&](const std::string& name, collectors::Runner& collector) {
    return cpu_seconds_of([&] {
      collectors::Collected collected = collector.collect({});
      if (!collected.failure.empty()) {
        throw Error(collected.failure);
      }
      collector.publish(collected, TimePoint::max());
      registry.publish(name, std::move(collected.snapshot), TimePoint::max());
    });
  };
  const auto parts = [&] { return registry.gather({"topology", "perf", "congestion"}, clock.now()); };

  const double topology_cpu = run("topology", topology);
  std::string last_sweep;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const TimePoint started = clock.now();
    count.mads = 0;
    const double sweep_cpu = run("perf", perf);
    const double seconds = to_seconds(clock.now() - started);
    const double diagnosis_cpu = run("congestion", congestion);
    size_t gzip_bytes = 0;
    const double scrape_cpu = cpu_seconds_of([&] {
      metrics::write_gzip(parts(), [&](std::string_view piece) { return (gzip_bytes += piece.size()) > 0; });
    });
    last_sweep = fmt::format(
        R"("mads": {}, "simulated_seconds": {}, "sweep_cpu": {}, "diagnosis_cpu": {}, "scrape_cpu": {}, "gzip_bytes": {})",
        count.mads, seconds, sweep_cpu, diagnosis_cpu, scrape_cpu, gzip_bytes);
    play_traffic(fabric, 10s);
    clock.sleep_until(started + 10s, {});
  }

  size_t text_bytes = 0;
  long series = 0;
  metrics::write_text(parts(), [&](std::string_view piece) {
    text_bytes += piece.size();
    for (const std::string_view line : split_lines(piece)) {
      series += line.starts_with("infiniband_") ? 1 : 0;
    }
    return true;
  });
  fmt::print(
      R"({{"lids": {}, "ports": {}, "topology_cpu": {}, {}, "series": {}, "text_bytes": {}, "peak_bytes": {}}})"
      "\n",
      fabric.nodes().size(), results.current(clock.now()).find<AnalysedSweep>()->sweep->ports_read,
      topology_cpu, last_sweep, series, text_bytes, peak_memory_bytes() - memory_of_the_fake);
}

}  // namespace
}  // namespace ibscope

int main(int argc, char** argv) {
  try {
    const uint64_t pods = argc == 4 ? ibscope::parse_unsigned(argv[1]).value_or(0) : 0;
    const uint64_t ports = argc == 4 ? ibscope::parse_unsigned(argv[2]).value_or(0) : 0;
    if (pods == 0 || pods > ports || ports % 4 != 0 || ports > 252 ||
        pods * ports * (ports + 5) / 4 >= 0xC000) {
      throw ibscope::Error("usage: fake_sizing PODS PORTS_PER_SWITCH STATE_FILE, within one subnet's LIDs");
    }
    ibscope::return_large_blocks_at_once();
    ibscope::measure(static_cast<unsigned>(pods), static_cast<uint8_t>(ports), argv[3]);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "fake_sizing: %s\n", error.what()));
    return EXIT_FAILURE;
  }
}
