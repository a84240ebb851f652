#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/shard.h"
#include "metrics/snapshot.h"

namespace ibscope::metrics {

// Takes the next piece of output. Returns false to stop the writer.
using Sink = std::function<bool(std::string_view)>;

// A stretch of a snapshot, counted in runs: each family has one for its samples, then one for each column.
struct Slice {
  size_t first_run = 0;
  size_t end_run = SIZE_MAX;
};

// Returns slices whose texts add up to the snapshot's. All but the last have at least `least_rows` rows.
std::vector<Slice> cut_into_slices(const Snapshot& snapshot, size_t least_rows);

// Writes the text format, version 0.0.4, in pieces of about 64 kB. False if the sink stopped it.
bool write_text(const Snapshot& snapshot, const Sink& sink, Shard shard = {}, Slice slice = {});

}  // namespace ibscope::metrics
