#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "fabric/state/saved_state.h"
#include "support/file.h"

namespace ibscope {

// What is kept over a restart. Safe to use from any thread.
class StateFile {
 public:
  // With an empty path nothing is kept. A damaged file is set aside. Throws Error if the file is of a newer
  // version, cannot be read, or is in use by another process.
  explicit StateFile(std::string path = {});

  bool enabled() const { return !path_.empty(); }

  // Both return the topology that the file held at start. take_topology() moves it out, to free the memory.
  Topology topology_at_start() const;
  Topology take_topology();
  SavedCounters saved_counters(const std::string& collector) const;

  // These return once the change is on disk, so call them before publishing what depends on it. They write
  // nothing if nothing changed. A failure is logged, and the next call tries again.
  void save(const Topology& topology);
  void save(const std::string& collector, SavedCounters saved);

  // Returns nothing before the first attempt to write.
  std::optional<bool> last_write_succeeded() const;

 private:
  void lock_against_other_processes();
  void load();
  void write_if(bool changed);

  const std::string path_;
  FileDescriptor lock_file_;
  mutable std::mutex mutex_;
  SavedState state_;
  std::string rendered_topology_;
  // The last write's result is not guarded by the mutex, so that a scrape never waits for the disk.
  enum class Write : uint8_t { kUntried, kSucceeded, kFailed };
  std::atomic<Write> last_write_ = Write::kUntried;
};

}  // namespace ibscope
