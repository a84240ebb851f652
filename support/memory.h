#pragma once

namespace ibscope {

// Has the allocator give large blocks back to the system when they are freed. Call it before any thread
// starts.
void return_large_blocks_at_once();

// Gives free heap memory back to the system. Call it after work that has freed many small blocks.
void return_free_memory();

}  // namespace ibscope
