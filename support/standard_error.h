#pragma once

#include <cstdint>

#include "support/clock.h"

// Keeps a standard error that nobody reads from stopping the process.
namespace ibscope::standard_error {

// From this call on, everything that is printed to `stderr`, by the log or by a library, passes through a
// LineQueue. Call it once, before other threads print. Throws NoThread.
void never_block();

// Waits until all that was printed is out, or until one write has taken `patience`. Call it before an exit.
void flush(Duration patience = std::chrono::seconds(5));

uint64_t dropped_lines();

}  // namespace ibscope::standard_error
