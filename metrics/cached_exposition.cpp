#include "metrics/cached_exposition.h"

#include <algorithm>

#include "metrics/deflate.h"

namespace ibscope::metrics {
namespace {

// Each slice starts with an empty dictionary, so small ones would compress badly.
constexpr size_t kLeastRowsInSlice = 8192;
// Each shard count in use caches another compressed copy of the part. Two are enough while scrapers change
// from one count to another.
constexpr size_t kMostSharedSplits = 2;

}  // namespace

struct CachedExposition::Compressed {
  std::once_flag once;
  Deflated deflated;
};

CachedExposition::CachedExposition(Snapshot snapshot)
    : content_(std::move(snapshot)),
      slices_(cut_into_slices(std::get<Snapshot>(content_), kLeastRowsInSlice)) {}

bool CachedExposition::write_text(const Sink& sink, Shard shard) const {
  return write_slice(sink, shard, {});
}

bool CachedExposition::write_slice(const Sink& sink, Shard shard, Slice slice) const {
  const auto* text = std::get_if<std::string>(&content_);
  return text != nullptr ? text->empty() || sink(*text)
                         : metrics::write_text(std::get<Snapshot>(content_), sink, shard, slice);
}

bool CachedExposition::write_gzip(GzipWriter& writer, Shard shard) const {
  for (size_t slice = 0; slice < slices_.size(); ++slice) {
    const std::shared_ptr<Compressed> compressed = place_for(shard, slice);
    std::call_once(compressed->once, [&] {
      compressed->deflated =
          deflate_text([&](const Sink& sink) { write_slice(sink, shard, slices_[slice]); });
    });
    if (!writer.add(compressed->deflated)) {
      return false;
    }
  }
  return true;
}

std::shared_ptr<CachedExposition::Compressed> CachedExposition::place_for(Shard shard, size_t slice) const {
  const std::lock_guard lock(mutex_);
  if (!sharing_) {
    return std::make_shared<Compressed>();
  }
  auto split = std::find_if(shared_.begin(), shared_.end(),
                            [&](const Split& kept) { return kept.shard_count == shard.count; });
  if (split == shared_.end()) {
    shared_.resize(std::min(shared_.size(), kMostSharedSplits - 1));
    split = shared_.insert(shared_.end(), {shard.count});
  }
  std::rotate(shared_.begin(), split, split + 1);
  std::vector<std::shared_ptr<Compressed>>& places = shared_.front().places;
  places.resize(shard.count * slices_.size());
  std::shared_ptr<Compressed>& place = places[shard.index * slices_.size() + slice];
  if (!place) {
    place = std::make_shared<Compressed>();
  }
  return place;
}

void CachedExposition::stop_sharing() const {
  const std::lock_guard lock(mutex_);
  sharing_ = false;
  shared_.clear();
}

bool write_text(const Expositions& parts, const Sink& sink, Shard shard) {
  return std::all_of(parts.begin(), parts.end(),
                     [&](const auto& part) { return part->write_text(sink, shard); });
}

bool write_gzip(const Expositions& parts, const Sink& sink, Shard shard) {
  GzipWriter writer(sink);
  return std::all_of(parts.begin(), parts.end(),
                     [&](const auto& part) { return part->write_gzip(writer, shard); }) &&
         writer.finish();
}

}  // namespace ibscope::metrics
