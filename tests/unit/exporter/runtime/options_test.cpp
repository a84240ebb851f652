#include "exporter/runtime/options.h"

#include <gtest/gtest.h>

#include "collectors/all.h"
#include "fabric/formats/key_file.h"
#include "support/file.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope::runtime {
namespace {

using namespace std::chrono_literals;

Options options_from(const std::vector<std::string>& arguments) {
  return parse_options(arguments, collectors::all_collectors());
}

// Nothing if it does not run.
std::optional<bool> is_served(const std::vector<std::string>& arguments, const std::string& name) {
  for (const CollectorSetup& setup : options_from(arguments).collectors) {
    if (setup.spec.name == name) {
      return setup.served;
    }
  }
  return std::nullopt;
}

TEST(Options, HaveTheDocumentedDefaults) {
  const Options options = options_from({});
  EXPECT_EQ(options.listen_addresses, std::vector<std::string>{":9315"});
  EXPECT_FALSE(options.mad.allow_clears);
  std::map<std::string, Duration> intervals;
  for (const CollectorSetup& setup : options.collectors) {
    intervals[setup.spec.name] = setup.spec.schedule.interval;
  }
  EXPECT_EQ(intervals.at("perf"), 10s);
  EXPECT_EQ(intervals.at("topology"), 1min);
  EXPECT_EQ(intervals.at("qos"), 10min);
  EXPECT_EQ(intervals.count("details"), 0U);
}

TEST(Options, TakeValuesAfterASpaceOrAnEqualsSignAndTheLastOneWins) {
  const Options options = options_from(
      {"--web.listen-address=127.0.0.1:1", "--web.listen-address", "127.0.0.1:2", "--fabric.pkey", "0x8012",
       "--fabric.timeout=1s", "--fabric.timeout=250ms", "--fabric.ca=mlx5_3", "--fabric.port=2",
       "--collector.perf.reset-saturating", "--collector.perf.reset-saturating=false"});
  EXPECT_EQ(options.listen_addresses.size(), 2U);
  EXPECT_EQ(options.mad.p_key, 0x8012);
  EXPECT_EQ(options.mad.timeout, 250ms);
  EXPECT_EQ(options.port.device, "mlx5_3");
  EXPECT_EQ(options.port.number, 2);
  EXPECT_FALSE(options.mad.allow_clears);
}

TEST(Options, ChooseCollectorsAndRunTheirInputsUnserved) {
  EXPECT_EQ(is_served({"--no-collector.sysfs"}, "sysfs"), std::nullopt);
  EXPECT_EQ(is_served({"--collector.details"}, "details"), true);
  EXPECT_EQ(is_served({"--local-only"}, "sysfs"), true);
  EXPECT_EQ(is_served({"--local-only"}, "topology"), std::nullopt);
  EXPECT_EQ(is_served({"--topology.file=saved"}, "qos"), std::nullopt);
  const std::vector<std::string> only_perf{"--collector.disable-defaults", "--collector.perf"};
  EXPECT_EQ(is_served(only_perf, "perf"), true);
  EXPECT_EQ(is_served(only_perf, "topology"), false);
  EXPECT_EQ(is_served(only_perf, "sysfs"), std::nullopt);
}

TEST(Options, WatchForBurstsByDefaultOnlyBesideARunningDiagnosis) {
  EXPECT_EQ(is_served({}, "bursts"), true);
  EXPECT_EQ(is_served({"--topology.file=saved"}, "bursts"), true);
  for (const std::string flag :
       {"--no-collector.bursts", "--no-collector.congestion", "--local-only", "--once"}) {
    EXPECT_EQ(is_served({flag}, "bursts"), std::nullopt) << flag;
  }
  EXPECT_EQ(is_served({"--no-collector.congestion"}, "congestion"), std::nullopt);
  EXPECT_EQ(is_served({"--collector.disable-defaults", "--collector.congestion"}, "bursts"), std::nullopt);
  EXPECT_EQ(is_served({"--once", "--collector.bursts"}, "bursts"), true);
}

TEST(Options, SayWhatIsWrong) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--nonsense"}, "unknown flag '--nonsense'"},
      {{"--fabric.mkey=0x1234"}, "unknown flag '--fabric.mkey';"},
      {{"--collector.perf.interval=10"}, "bad value '10' for --collector.perf.interval: expected a duration"},
      {{"--collector.perf.interval=0s"}, "above zero"},
      {{"--fabric.sl=16"}, "from 0 to 15"},
      {{"--wait-tick.adapter-bytes=nan"}, "expected a number"},
      {{"--state.file", "--once"}, "expected a value"},
      {{"--state.file"}, "--state.file"},
      {{"--output=ib.prom"}, "--output needs --once"},
      {{"--web.max-requests=128"}, "below --web.max-connections"},
      {{"--web.response-timeout=2h"}, "at most 1h"},
      {{"--once=perhaps"}, "--once"},
      {{"--local-only", "--collector.perf"}, "--collector.perf cannot be used with --local-only"},
      {{"--topology.file=x", "--collector.sm"}, "cannot be used with --topology.file"},
      {{"--local-only", "--collector.perf.reset-saturating"}, "needs the perf collector"}};
  for (const auto& bad : cases) {
    EXPECT_ERROR(options_from(bad.first), bad.second) << bad.first.front();
  }
}

TEST(Options, ReadTheKeyFromAFileAndNeverQuoteIt) {
  const test::TempDir dir;
  dir.write("key", "\xEF\xBB\xBF# the fabric's key\r\n 0xFEEDface \r\n");
  EXPECT_EQ(options_from({"--fabric.mkey-file", dir.path("key")}).mad.keys.find(MadClass::kSubnet),
            Key(0xFEEDFACE));
  EXPECT_ERROR(parse_m_key("\n", "key"), "key: holds no M_Key");
  for (const char* bad : {"\n12345678", "\n0x12345678 extra", "0x1\n0x12345678"}) {
    EXPECT_ERROR(parse_m_key(bad, "key"), "key:2: expected just one M_Key");
    EXPECT_FALSE(test::fails_saying([&] { parse_m_key(bad, "key"); }, "12345678"));
  }
}

TEST(FlagsPage, IsTheHelpText) {
  const std::string page = read_file(test::source_path("docs/flags.md"), 1 << 20);
  test::expect_golden("../../docs/flags.md", page.substr(0, page.find("```text\n")) + "```text\n" +
                                                 options_from({"--help"}).message + "```\n");
}

}  // namespace
}  // namespace ibscope::runtime
