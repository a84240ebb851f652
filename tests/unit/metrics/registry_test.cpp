#include "metrics/registry.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

namespace ibscope::metrics {
namespace {

using namespace std::chrono_literals;

std::string written_by(bool (*write)(const Parts&, const Sink&, Shard), const Parts& parts,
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
  const Parts parts{std::make_shared<Part>(counting_snapshot(100000, reads)),
                    std::make_shared<Part>(Snapshot()), std::make_shared<Part>(incompressible),
                    std::make_shared<Part>(""), std::make_shared<Part>("end\n")};
  EXPECT_TRUE(gunzip(written_by(write_gzip, parts)) == written_by(write_text, parts));
  EXPECT_EQ(gunzip(written_by(write_gzip, {})), "");
}

TEST(Gzip, CompressesAPartOnlyOnce) {
  size_t reads = 0;
  const Parts parts{std::make_shared<Part>(counting_snapshot(10, reads))};
  EXPECT_EQ(written_by(write_gzip, parts), written_by(write_gzip, parts));
  EXPECT_EQ(reads, 10U);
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
  const Parts held = registry.gather({"a"}, now);
  registry.publish("a", saying("new"), now + 10s);
  registry.publish("b", saying("other"), now + 1h);

  EXPECT_EQ(written_by(write_text, registry.gather({"a", "unknown"}, now + 10s)), to_text(saying("new")));
  EXPECT_EQ(written_by(write_text, registry.gather({"a", "b"}, now + 11s)), to_text(saying("other")));
  EXPECT_EQ(written_by(write_text, held), to_text(saying("old")));
}

}  // namespace
}  // namespace ibscope::metrics
