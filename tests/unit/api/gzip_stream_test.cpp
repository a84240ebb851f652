#include "exporter/api/gzip_stream.h"

#include <gtest/gtest.h>
#include <zlib.h>

namespace ibscope::test {
namespace {

// It hardly compresses, so one piece of input makes several of output.
std::string scrambled_bytes(size_t size) {
  std::string bytes;
  for (uint64_t state = 1; bytes.size() < size; bytes += static_cast<char>(state >> 56U)) {
    state = state * 6364136223846793005U + 1;
  }
  return bytes;
}

TEST(GzipStream, LongAnswersComeBackWhole) {
  const std::string text = scrambled_bytes(100'000);
  std::string packed;
  EXPECT_TRUE(
      api::write_gzipped([&](const metrics::Sink& sink) { return sink(text) && sink("") && sink(text); },
                         [&](std::string_view piece) {
                           packed += piece;
                           return !piece.empty();
                         }));
  std::string unpacked(2 * text.size(), '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(unpacked.data());
  stream.avail_out = static_cast<uInt>(unpacked.size());
  ASSERT_EQ(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
  EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
  inflateEnd(&stream);
  EXPECT_TRUE(unpacked == text + text);
}

TEST(GzipStream, StopsWhenTheReaderHasGone) {
  size_t pieces = 0;
  EXPECT_FALSE(api::write_gzipped([](const metrics::Sink& sink) { return sink(scrambled_bytes(100'000)); },
                                  [&](std::string_view) { return ++pieces < 2; }));
  EXPECT_EQ(pieces, 2U);
}

}  // namespace
}  // namespace ibscope::test
