#include "support/memory.h"

#include <malloc.h>

namespace ibscope {

void return_large_blocks_at_once() {
#ifdef __GLIBC__
  // Left to itself, glibc raises this threshold to the size of a sweep. Each thread's arena then keeps the
  // most that the thread has ever needed, and the process the sum of those.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);  // NOLINT(concurrency-mt-unsafe)
  // By default glibc allows eight arenas for each core.
  mallopt(M_ARENA_MAX, 4);  // NOLINT(concurrency-mt-unsafe)
#endif
}

void return_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace ibscope
