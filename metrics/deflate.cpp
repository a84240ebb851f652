#include "metrics/deflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>
#include <atomic>
#include <memory>

#include "support/error.h"

namespace ibscope::metrics {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzipHeader = "\x1F\x8B\x08\0\0\0\0\0\0\x03"sv;
constexpr std::string_view kEmptyFinalBlock = "\x03\0"sv;
// Smaller pieces are gathered, rather than each sent in a packet of its own.
constexpr size_t kWorthSendingAlone = 16384;

struct Workspace {
  isal_zstream stream{};
  std::array<uint8_t, ISAL_DEF_LVL1_DEFAULT> level{};
  std::array<char, 65536> output{};
};

std::atomic<Workspace*> spare_workspace = nullptr;

class Deflater {
 public:
  // Setting up new memory costs more than compressing a small scrape, so one workspace is kept for the next.
  explicit Deflater(Deflated& result) : result_(result), space_(spare_workspace.exchange(nullptr)) {
    if (!space_) {
      space_ = std::make_unique<Workspace>();
    }
    isal_zstream& stream = space_->stream;
    isal_deflate_init(&stream);
    stream.level = 1;
    stream.level_buf = space_->level.data();
    stream.level_buf_size = static_cast<uint32_t>(space_->level.size());
  }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  ~Deflater() { space_.reset(spare_workspace.exchange(space_.release())); }

  void add(std::string_view text, uint16_t flush = NO_FLUSH) {
    isal_zstream& stream = space_->stream;
    auto& output = space_->output;
    // The library only reads its input.
    stream.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
    stream.avail_in = static_cast<uint32_t>(text.size());
    stream.flush = flush;
    result_.text_crc = crc32_gzip_refl(result_.text_crc, stream.next_in, text.size());
    result_.text_bytes += text.size();
    do {
      stream.next_out = reinterpret_cast<uint8_t*>(output.data());
      stream.avail_out = static_cast<uint32_t>(output.size());
      if (isal_deflate(&stream) != COMP_OK) {
        throw Error("compression failed");
      }
      result_.bytes.append(output.data(), output.size() - stream.avail_out);
    } while (stream.avail_in > 0 || stream.avail_out == 0);
  }

 private:
  Deflated& result_;
  std::unique_ptr<Workspace> space_;
};

void append_little_endian(std::string& bytes, uint64_t value) {
  for (int shift = 0; shift < 32; shift += 8) {
    bytes += static_cast<char>(value >> shift);
  }
}

}  // namespace

Deflated deflate_text(const std::function<void(const Sink&)>& write) {
  Deflated result;
  Deflater deflater(result);
  write([&](std::string_view text) {
    deflater.add(text);
    return true;
  });
  if (result.text_bytes > 0) {
    deflater.add("", FULL_FLUSH);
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
