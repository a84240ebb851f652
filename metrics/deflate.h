#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "metrics/text_writer.h"

namespace ibscope::metrics {

// Deflate blocks that refer to nothing before them and end on a byte, so that they can be strung together.
struct Deflated {
  std::string bytes;
  uint32_t text_crc = 0;
  uint64_t text_bytes = 0;
};

// Compresses what `write` gives to its sink.
Deflated deflate_text(const std::function<void(const Sink&)>& write);

// Joins Deflated pieces into a single gzip member, since some clients stop reading after the first. Each
// method returns false if the sink asked to stop.
class GzipWriter {
 public:
  explicit GzipWriter(const Sink& sink);

  bool add(const Deflated& deflated);
  bool finish();

 private:
  bool flush();

  const Sink& sink_;
  std::string small_pieces_;
  uint32_t crc_ = 0;
  uint64_t text_bytes_ = 0;
};

}  // namespace ibscope::metrics
