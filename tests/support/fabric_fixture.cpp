#include "tests/support/fabric_fixture.h"

#include <utility>

#include "collectors/perf/collector.h"
#include "collectors/topology/collector.h"

namespace ibscope::test {

FabricFixture::FabricFixture(bool build_small) {
  if (build_small) {
    small::build(fabric);
  }
}

// Both at once, as the exporter does.
void FabricFixture::start_collectors() {
  start(collectors::topology_collector(), topology_flags);
  start(collectors::perf_collector(), perf_flags);
}

Scrape FabricFixture::walk() {
  if (!std::exchange(walking_, true)) {
    start_collectors();
  }
  return scrape("topology");
}

collectors::Collected FabricFixture::try_sweep() {
  if (!std::exchange(walking_, true)) {
    start_collectors();
    collect("topology");
  }
  if (std::exchange(sweeping_, true)) {
    idle("perf", kInterval - last_sweep_took);
  }
  const TimePoint started = clock.now();
  collectors::Collected collected = collect("perf");
  last_sweep_took = clock.now() - started;
  return collected;
}

Scrape FabricFixture::sweep() {
  const collectors::Collected collected = try_sweep();
  EXPECT_EQ(collected.failure, "");
  return Scrape(collected.snapshot);
}

void FabricFixture::restart_exporter() {
  restart();
  walking_ = false;
  sweeping_ = false;
}

}  // namespace ibscope::test
