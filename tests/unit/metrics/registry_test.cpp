#include "metrics/registry.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <algorithm>
#include <random>

#include "metrics/packed_counts.h"
#include "support/error.h"
#include "support/text.h"
#include "tests/support/scrape.h"

namespace ibscope::metrics {
namespace {

using namespace std::chrono_literals;

std::string written_by(bool (*write)(const Expositions&, const Sink&, Shard), const Expositions& parts,
                       Shard shard = {}) {
  std::string bytes;
  EXPECT_TRUE(write(
      parts,
      [&](std::string_view piece) {
        EXPECT_FALSE(piece.empty()) << "an empty chunk would end an HTTP response";
        bytes += piece;
        return true;
      },
      shard));
  return bytes;
}

// zlib checks the CRC and the length, and stops at the end of the first member.
std::string gunzip(std::string bytes) {
  std::string text(8 << 20, '\0');
  z_stream stream{};
  inflateInit2(&stream, 16 + MAX_WBITS);
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(text.data());
  stream.avail_out = static_cast<uInt>(text.size());
  EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
  EXPECT_EQ(stream.avail_in, 0U);
  text.resize(stream.total_out);
  inflateEnd(&stream);
  return text;
}

Snapshot counting_snapshot(size_t rows, size_t& reads) {
  Snapshot snapshot;
  snapshot.add({"rows", Type::kGauge, "Rows."},
               {std::make_shared<const LabelRows>(rows), {}, [&reads](size_t row) {
                  ++reads;
                  return Value(row);
                }});
  return snapshot;
}

TEST(Gzip, StringsPartsTogetherAsOneMember) {
  std::mt19937 random(1);
  std::string incompressible(1 << 20, '\0');
  std::generate(incompressible.begin(), incompressible.end(), [&] { return static_cast<char>(random()); });
  size_t reads = 0;
  const Expositions parts{
      std::make_shared<CachedExposition>(counting_snapshot(100000, reads)),
      std::make_shared<CachedExposition>(Snapshot()), std::make_shared<CachedExposition>(incompressible),
      std::make_shared<CachedExposition>(""), std::make_shared<CachedExposition>("end\n")};
  EXPECT_TRUE(gunzip(written_by(write_gzip, parts)) == written_by(write_text, parts));
  EXPECT_EQ(gunzip(written_by(write_gzip, {})), "");
}

TEST(Gzip, CompressesAPartOnlyOnce) {
  size_t reads = 0;
  const Expositions parts{std::make_shared<CachedExposition>(counting_snapshot(10, reads))};
  EXPECT_EQ(written_by(write_gzip, parts), written_by(write_gzip, parts));
  EXPECT_EQ(reads, 10U);
}

// One family of several large columns, whose first is empty, between two small ones.
Snapshot sliced_snapshot() {
  auto rows = std::make_shared<LabelRows>();
  for (uint64_t row = 0; row < 9000; ++row) {
    rows->push_back(Labels{{"node", std::to_string(row / 3)}, {"port", std::to_string(row % 3)}}.about(
        16 * (row / 3 + 1)));
  }
  Snapshot snapshot;
  snapshot.add({"wide", Type::kGauge, "About nothing."}, {}, 1);
  for (size_t column = 0; column < 4; ++column) {
    snapshot.add({"count", Type::kCounter, "Counts."},
                 {rows, {{"column", std::to_string(column)}}, [column](size_t row) {
                    return column == 0 ? std::nullopt : std::optional<Value>(row * row * column);
                  }});
  }
  snapshot.add({"one", Type::kGauge, "About one node."}, (*rows)[0].with({{"more", "x"}}), 1);
  snapshot.add({"own", Type::kGauge, "Everywhere.", true}, {}, 1);
  return snapshot;
}

TEST(Gzip, AScrapeUnderWayFinishesItsOwnSnapshotWhenThatIsReplaced) {
  Registry registry;
  registry.publish("a", sliced_snapshot(), TimePoint::max());
  const Expositions parts = registry.gather({"a"}, {});
  const std::string shared = written_by(write_gzip, parts);
  std::string interrupted;
  write_gzip(parts, [&](std::string_view piece) {
    registry.publish("a", {}, TimePoint::max());
    interrupted += piece;
    return true;
  });
  EXPECT_TRUE(interrupted == shared);
  EXPECT_TRUE(gunzip(interrupted) == test::to_text(sliced_snapshot()));
}

TEST(Gzip, AReplacedPartKeepsNoCompressedCopy) {
  size_t reads = 0;
  Registry registry;
  registry.publish("a", counting_snapshot(10, reads), {});
  const Expositions parts = registry.gather({"a"}, {});
  written_by(write_gzip, parts);
  registry.renew("a", TimePoint::max());
  EXPECT_NE(gunzip(written_by(write_gzip, registry.gather({"a"}, TimePoint(1h)))), "");
  EXPECT_EQ(reads, 10U) << "a renewed part is still shared";
  registry.publish("a", {}, {});
  written_by(write_gzip, parts);
  EXPECT_EQ(reads, 20U);
}

TEST(Shards, HoldEachSeriesOnceWithItsHeaderAndAreAboutEqual) {
  const Expositions parts{std::make_shared<CachedExposition>(sliced_snapshot())};
  std::vector<std::string> series;
  for (uint32_t index = 0; index < 3; ++index) {
    const Shard shard{.count = 3, .index = index};
    const std::string text = written_by(write_text, parts, shard);
    EXPECT_TRUE(gunzip(written_by(write_gzip, parts, shard)) == text);
    const std::vector<std::string_view> lines = split_lines(text);
    EXPECT_NEAR(static_cast<double>(lines.size()), 9000, 900);
    EXPECT_EQ(std::count(lines.begin(), lines.end(), "# TYPE count counter"), 1);
    EXPECT_EQ(std::count(lines.begin(), lines.end(), "own 1"), 1);
    EXPECT_EQ(std::count(lines.begin(), lines.end(), "wide 1"), index == 0 ? 1 : 0);
    EXPECT_EQ(text.find("# TYPE one") != std::string::npos,
              text.find("count{node=\"0\"") != std::string::npos);
    for (const std::string_view line : lines) {
      if (line.starts_with("count") || line.starts_with("one")) {
        series.emplace_back(line);
      }
    }
  }
  std::sort(series.begin(), series.end());
  EXPECT_EQ(std::adjacent_find(series.begin(), series.end()), series.end());
  EXPECT_EQ(series.size(), 3 * 9000U + 1);
}

TEST(Shards, ShareCompressedTextForTheLastTwoCounts) {
  size_t reads = 0;
  const Expositions parts{std::make_shared<CachedExposition>(counting_snapshot(1, reads))};
  const auto compresses = [&](uint32_t count) {
    reads = 0;
    written_by(write_gzip, parts, {.count = count, .index = 0});
    return reads > 0;
  };
  EXPECT_TRUE(compresses(2));
  EXPECT_TRUE(compresses(1));
  EXPECT_FALSE(compresses(2));
  EXPECT_TRUE(compresses(4));
  EXPECT_FALSE(compresses(4));
  EXPECT_FALSE(compresses(2));
  EXPECT_TRUE(compresses(1));
}

TEST(Shards, AreGivenAsIndexAndCount) {
  EXPECT_EQ(parse_shard("0/1"), Shard());
  EXPECT_EQ(parse_shard("255/256"), (Shard{.count = 256, .index = 255}));
  for (const char* bad : {"", "1", "2/2", "0/0", "-1/2", "0/257", "0/2/3", "a/b", "0/", "0/4294967298"}) {
    EXPECT_THROW(parse_shard(bad), Error) << bad;
  }
}

TEST(PackedCounts, GiveBackEachCountAtEveryWidth) {
  for (int bits = 0; bits <= 64; ++bits) {
    const uint64_t greatest = bits == 0 ? 0 : UINT64_MAX >> (64 - bits);
    const std::vector<uint64_t> counts{greatest, 0, 0, greatest / 3, greatest};
    PackedCounts packed(counts.size(), greatest);
    for (const size_t row : {0, 1, 3, 4}) {
      packed.set(row, counts[row]);
    }
    for (size_t row = 0; row < counts.size(); ++row) {
      EXPECT_EQ(packed.at(row), row == 2 ? std::nullopt : std::optional(counts[row])) << bits;
    }
  }
}

TEST(Registry, GivesTheLatestOfEachSourceUntilItExpires) {
  const auto saying = [](std::string_view name) {
    Snapshot snapshot;
    snapshot.add({name, Type::kGauge, "-"}, {}, 1);
    return snapshot;
  };
  Registry registry;
  const TimePoint now;
  registry.publish("a", saying("old"), now + 1h);
  const Expositions held = registry.gather({"a"}, now);
  registry.publish("a", saying("new"), now + 10s);
  registry.publish("b", saying("other"), now + 1h);

  EXPECT_EQ(written_by(write_text, registry.gather({"a", "unknown"}, now + 10s)),
            test::to_text(saying("new")));
  EXPECT_EQ(written_by(write_text, registry.gather({"a", "b"}, now + 11s)), test::to_text(saying("other")));
  EXPECT_EQ(written_by(write_text, held), test::to_text(saying("old")));
}

}  // namespace
}  // namespace ibscope::metrics
