#include "exporter/api/gzip_stream.h"

#define ZLIB_CONST
#include <zlib.h>

#include <memory>

#include "support/error.h"

namespace ibscope::api {

bool write_gzipped(const std::function<bool(const metrics::Sink&)>& write, const metrics::Sink& sink) {
  constexpr int kGzipWindowBits = MAX_WBITS + 16;
  constexpr int kUsualMemoryLevel = 8;
  constexpr size_t kPieceBytes = 16384;

  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kUsualMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw Error("no memory to compress an answer");
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, deflateEnd);

  std::string piece(kPieceBytes, '\0');
  const auto compress_text = [&](std::string_view text, int flush) {
    stream.next_in = reinterpret_cast<const Bytef*>(text.data());
    stream.avail_in = static_cast<uInt>(text.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(piece.data());
      stream.avail_out = kPieceBytes;
      deflate(&stream, flush);
      const size_t made = kPieceBytes - stream.avail_out;
      if (made > 0 && !sink({piece.data(), made})) {
        return false;
      }
    } while (stream.avail_out == 0);
    return true;
  };
  return write([&](std::string_view text) { return compress_text(text, Z_NO_FLUSH); }) &&
         compress_text({}, Z_FINISH);
}

}  // namespace ibscope::api
