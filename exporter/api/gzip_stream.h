#pragma once

#include "metrics/text_writer.h"

namespace ibscope::api {

// Compresses what `write` gives to its sink, piece by piece. False if `sink` stopped it.
bool write_gzipped(const std::function<bool(const metrics::Sink&)>& write, const metrics::Sink& sink);

}  // namespace ibscope::api
