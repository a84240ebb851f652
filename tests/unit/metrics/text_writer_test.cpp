#include "metrics/text_writer.h"

#include <gtest/gtest.h>
#include <prometheus/text_serializer.h>

#include <cmath>

#include "tests/support/scrape.h"

namespace ibscope::metrics {
namespace {

constexpr Metric kExample{"example", Type::kGauge, "An example."};

TEST(TextWriter, WritesWhatPrometheusCppWrites) {
  prometheus::MetricFamily family{"example", "An example.", prometheus::MetricType::Gauge, {}};
  Snapshot snapshot;
  const std::vector<std::pair<std::string, double>> samples{
      {"plain", 0},        {"quote \" and \\ slash", 1.5},
      {"nœud", -3},        {"<b>&amp;", 123456789012345},
      {"{a=\"b\"},", NAN}, {"up", INFINITY},
      {"down", -INFINITY}};
  for (const auto& [text, value] : samples) {
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    metric.label = {{"first", text}, {"second", "x"}};
    metric.gauge.value = value;
    snapshot.add(kExample, {{"first", text}, {"second", "x"}}, value);
  }
  std::string reference = prometheus::TextSerializer().Serialize({family});
  // Both spellings are valid.
  reference.replace(reference.find("Nan"), 3, "NaN");
  EXPECT_EQ(test::to_text(snapshot), reference);
}

TEST(TextWriter, KeepsIntegersExact) {
  Snapshot snapshot;
  snapshot.add(kExample, {{"n", "1"}}, (uint64_t{1} << 53) + 1);
  snapshot.add(kExample, {{"n", "2"}}, Integer{UINT64_MAX} * 4);
  snapshot.add(kExample, {{"n", "3"}}, -1);
  const test::Scrape scrape(snapshot);
  EXPECT_EQ(scrape.exact("example", {{"n", "1"}}), "9007199254740993");
  EXPECT_EQ(scrape.exact("example", {{"n", "2"}}), "73786976294838206460");
  EXPECT_EQ(scrape.exact("example", {{"n", "3"}}), "-1");
}

TEST(TextWriter, JoinsColumnsIntoOneFamilyAndLeavesOutWhatIsUnknown) {
  const auto rows = std::make_shared<const LabelRows>(LabelRows{{{"row", "a"}}, {{"row", "b"}}});
  const auto only_second = [](size_t row) { return row == 1 ? std::optional<Value>(7) : std::nullopt; };
  Snapshot snapshot;
  snapshot.add(kExample, {rows, {{"column", "1"}}, only_second});
  snapshot.add({"nothing", Type::kCounter, "Never known."}, {rows, {}, [](size_t) { return std::nullopt; }});
  snapshot.add(kExample, {rows, {{"column", "2"}, {"empty", ""}}, only_second});
  EXPECT_EQ(test::to_text(snapshot),
            "# HELP example An example.\n# TYPE example gauge\n"
            "example{row=\"b\",column=\"1\"} 7\nexample{row=\"b\",column=\"2\"} 7\n");
}

TEST(TextWriter, EscapesHelp) {
  Snapshot snapshot;
  snapshot.add({"odd", Type::kUntyped, "a\\b\nc"}, {}, 1);
  EXPECT_EQ(test::to_text(snapshot), "# HELP odd a\\\\b\\nc\n# TYPE odd untyped\nodd 1\n");
}

TEST(TextWriter, StreamsInPiecesAndStopsWhenTheReaderHasGone) {
  size_t rows_asked = 0;
  Snapshot snapshot;
  snapshot.add(kExample,
               {std::make_shared<const LabelRows>(100000), {}, [&](size_t) { return Value(++rows_asked); }});
  EXPECT_FALSE(write_text(snapshot, [](std::string_view piece) { return piece.size() > 100000; }));
  EXPECT_LT(rows_asked, 10000U);
}

}  // namespace
}  // namespace ibscope::metrics
