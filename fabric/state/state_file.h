#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <mutex>
#include <optional>

#include "fabric/state/saved_state.h"
#include "support/clock.h"
#include "support/file.h"

namespace ibscope {

// What is kept over a restart. Safe to use from any thread.
class StateFile {
 public:
  // How the file is written, and how long a caller waits for that.
  struct Disk {
    std::function<void(const std::string& path, std::string_view contents)> replace;
    Duration patience;
  };

  // With an empty path nothing is kept. Symbolic links are followed once, here. A damaged file is set aside.
  // Throws Error if the file is of a newer version, cannot be read, or is in use by another process.
  explicit StateFile(const std::string& path = {});
  StateFile(const std::string& path, Disk disk);

  bool enabled() const { return !path_.empty(); }

  // Both return the topology that the file held at start. take_topology() moves it out, to free the memory.
  Topology topology_at_start() const;
  Topology take_topology();
  SavedCounters saved_counters(const std::string& collector) const;

  // These return once the change is on disk, so call them before publishing what depends on it. They write
  // nothing if nothing changed. A failure is logged, and the next call tries again. A write that hangs counts
  // as failed, and holds up no later call.
  void save(const Topology& topology);
  void save(const std::string& collector, SavedCounters saved);

  // Returns nothing before the first attempt to write.
  std::optional<bool> last_write_succeeded() const;

 private:
  void lock_against_other_processes();
  void load();
  void write_if(bool changed);
  void write();

  const std::string path_;
  const Disk disk_;
  FileDescriptor lock_file_;
  mutable std::mutex mutex_;
  SavedState state_;
  std::string rendered_topology_;
  std::future<void> writing_;  // Valid from a write's start until its outcome is known.
  // The last write's result is not guarded by the mutex, so that a scrape never waits for the disk.
  enum class Write : uint8_t { kUntried, kSucceeded, kFailed };
  std::atomic<Write> last_write_ = Write::kUntried;
};

}  // namespace ibscope
