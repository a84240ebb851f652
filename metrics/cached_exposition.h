#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "metrics/text_writer.h"

namespace ibscope::metrics {

class GzipWriter;

// An immutable part of a scrape. It is compressed slice by slice, at most once, however many scrapes include
// it.
class CachedExposition {
 public:
  explicit CachedExposition(Snapshot snapshot);
  // Takes text that is already in the exposition format. Every shard includes all of it.
  explicit CachedExposition(std::string text) : content_(std::move(text)), slices_(1) {}

  bool write_text(const Sink& sink, Shard shard) const;
  bool write_gzip(GzipWriter& writer, Shard shard) const;

  // Call this when the part has been replaced. Scrapes that are still reading it compress the rest for
  // themselves, so that slow scrapes do not each keep a compressed copy alive.
  void stop_sharing() const;

 private:
  struct Compressed;
  struct Split {
    uint32_t shard_count = 1;
    std::vector<std::shared_ptr<Compressed>> places = {};  // By shard, then by slice.
  };

  bool write_slice(const Sink& sink, Shard shard, Slice slice) const;
  std::shared_ptr<Compressed> place_for(Shard shard, size_t slice) const;

  std::variant<Snapshot, std::string> content_;
  std::vector<Slice> slices_;

  mutable std::mutex mutex_;
  mutable bool sharing_ = true;
  mutable std::vector<Split> shared_;  // The last used comes first.
};

using Expositions = std::vector<std::shared_ptr<const CachedExposition>>;

// Both return false if the sink asked to stop.
bool write_text(const Expositions& parts, const Sink& sink, Shard shard = {});
bool write_gzip(const Expositions& parts, const Sink& sink, Shard shard = {});

}  // namespace ibscope::metrics
