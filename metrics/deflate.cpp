#include "metrics/deflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "support/error.h"

namespace ibscope::metrics {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzipHeader = "\x1F\x8B\x08\0\0\0\0\0\0\x03"sv;
constexpr std::string_view kEmptyFinalBlock = "\x03\0"sv;
// Smaller pieces are gathered, rather than each sent in a packet of its own.
constexpr size_t kWorthSendingAlone = 16384;

class Deflater {
 public:
  explicit Deflater(Deflated& result) : result_(result) {
    isal_deflate_init(&stream_);
    stream_.level = 1;
    stream_.level_buf = workspace_.data();
    stream_.level_buf_size = static_cast<uint32_t>(workspace_.size());
  }

  void add(std::string_view text, uint16_t flush = NO_FLUSH) {
    // The library only reads its input.
    stream_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
    stream_.avail_in = static_cast<uint32_t>(text.size());
    stream_.flush = flush;
    result_.text_crc = crc32_gzip_refl(result_.text_crc, stream_.next_in, text.size());
    result_.text_bytes += text.size();
    do {
      stream_.next_out = reinterpret_cast<uint8_t*>(output_.data());
      stream_.avail_out = static_cast<uint32_t>(output_.size());
      if (isal_deflate(&stream_) != COMP_OK) {
        throw Error("compression failed");
      }
      result_.bytes.append(output_.data(), output_.size() - stream_.avail_out);
    } while (stream_.avail_in > 0 || stream_.avail_out == 0);
  }

 private:
  Deflated& result_;
  isal_zstream stream_{};
  std::array<uint8_t, ISAL_DEF_LVL1_DEFAULT> workspace_{};
  std::array<char, 65536> output_{};
};

void append_little_endian(std::string& bytes, uint64_t value) {
  for (int shift = 0; shift < 32; shift += 8) {
    bytes += static_cast<char>(value >> shift);
  }
}

}  // namespace

Deflated deflate_text(const std::function<void(const Sink&)>& write) {
  Deflated result;
  const auto deflater = std::make_unique<Deflater>(result);
  write([&](std::string_view text) {
    deflater->add(text);
    return true;
  });
  if (result.text_bytes > 0) {
    deflater->add("", FULL_FLUSH);
  }
  result.bytes.shrink_to_fit();
  return result;
}

GzipWriter::GzipWriter(const Sink& sink) : sink_(sink), small_pieces_(kGzipHeader) {}

bool GzipWriter::add(const Deflated& deflated) {
  crc_ = static_cast<uint32_t>(
      crc32_combine(crc_, deflated.text_crc, static_cast<z_off_t>(deflated.text_bytes)));
  text_bytes_ += deflated.text_bytes;
  if (deflated.bytes.size() >= kWorthSendingAlone) {
    return flush() && sink_(deflated.bytes);
  }
  small_pieces_ += deflated.bytes;
  return small_pieces_.size() < kWorthSendingAlone || flush();
}

bool GzipWriter::finish() {
  small_pieces_ += kEmptyFinalBlock;
  append_little_endian(small_pieces_, crc_);
  append_little_endian(small_pieces_, text_bytes_);
  return flush();
}

bool GzipWriter::flush() {
  const bool wanted = small_pieces_.empty() || sink_(small_pieces_);
  small_pieces_.clear();
  return wanted;
}

}  // namespace ibscope::metrics
