#include <gtest/gtest.h>

#include "collectors/all.h"
#include "exporter/runtime/options.h"

namespace ibscope::runtime {
namespace {

using Words = std::vector<std::string>;

Words warnings_for(const Words& arguments) {
  return parse_options(arguments, collectors::all_collectors()).warnings;
}

TEST(IgnoredFlags, AreNamedWithTheReason) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--fabric.ca=secret", "--fabric.ca", "b"},
       "--fabric.ca is given with different values; all but the last are ignored"},
      {{"--no-collector.qos", "--collector.qos"},
       "--collector.qos is given with different values; all but the last are ignored"},
      {{"--local-only", "--topology.expected=x"}, "--topology.expected is ignored with --local-only"},
      {{"--local-only", "--fabric.ca=a", "--topology.file=x", "--wait-tick.switch-bytes=8",
        "--collector.perf.interval=1s"},
       "--collector.perf.interval, --fabric.ca, --topology.file, --wait-tick.switch-bytes are ignored with "
       "--local-only"},
      {{"--collector.details.fec"}, "--collector.details.fec is ignored while the details collector is off"},
      {{"--no-collector.sysfs", "--path.sysfs=/host"},
       "--path.sysfs is ignored while the sysfs collector is off"},
      {{"--topology.file=x", "--collector.qos.interval=1m", "--fabric.smp-window=4"},
       "--collector.qos.interval, --fabric.smp-window are ignored with --topology.file"},
      {{"--collector.disable-defaults", "--collector.topology", "--topology.file=x", "--fabric.ca=a"},
       "--fabric.ca is ignored with --topology.file"},
      {{"--collector.disable-defaults", "--collector.sysfs", "--fabric.port=2"},
       "--fabric.port is ignored while no collector reads the fabric"},
      {{"--once", "--web.listen-address=127.0.0.1:1", "--collector.perf.max-age=1s"},
       "--collector.perf.max-age, --web.listen-address are ignored with --once"},
      {{"--collector.perf.reset-budget=50"},
       "--collector.perf.reset-budget is ignored without --collector.perf.reset-saturating"},
      {{"--collector.jobs.file=x", "--collector.jobs.squeue=y"},
       "--collector.jobs.squeue is ignored with --collector.jobs.file"},
      {{"--no-collector.perf", "--collector.perf.drop=wait"},
       "--collector.perf.drop is ignored where that collector's metrics are not served"}};
  for (const auto& [arguments, warning] : cases) {
    EXPECT_EQ(warnings_for(arguments), Words{warning});
  }
}

TEST(IgnoredFlags, FlagsThatTakeEffectPassInSilence) {
  const std::vector<Words> cases{{},
                                 {"--fabric.ca=a", "--fabric.ca", "a", "--once", "--once=true"},
                                 {"--web.listen-address=127.0.0.1:1", "--web.listen-address=127.0.0.1:2"},
                                 {"--local-only", "--no-collector.perf", "--fabric.timeout=1s",
                                  "--wait-tick.adapter-bytes=8", "--state.file=x"},
                                 {"--no-collector.topology", "--node-name-map=x"},
                                 {"--no-collector.details.fec"},
                                 {"--topology.file=x", "--fabric.ca=a", "--collector.perf.drop=wait"},
                                 {"--once", "--collector.perf.timeout=1s"}};
  for (const Words& arguments : cases) {
    EXPECT_EQ(warnings_for(arguments), Words{});
  }
}

TEST(IgnoredFlags, ACommandsOwnDefaultsAreNeverBlamed) {
  const Words defaults{"--log.level=error", "--no-collector.qos", "--collector.sm.interval=1s"};
  const Options options = parse_command_options(
      defaults,
      {"--log.level=debug", "--collector.qos", "--no-collector.sm", "--collector.congestion.max-roots=1"},
      collectors::all_collectors());

  EXPECT_EQ(options.log_level, log::Level::kDebug);
  EXPECT_EQ(
      options.warnings,
      Words{"--collector.congestion.max-roots is ignored where that collector's metrics are not served"});
}

}  // namespace
}  // namespace ibscope::runtime
