#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

// Makes sure that the process ends soon after it is told to, with no child left, whatever its other threads
// are stuck in: a file, a driver, a full pipe or a library's exit handler.
namespace ibscope::runtime {

// Blocks these signals and starts the guard's thread. Call it once, before any other thread starts. When one
// of them arrives, the caller can still take it with sigwait() or a signalfd, and has 1.5 s to exit by
// itself. Throws NoThread.
void guard_exit(std::initializer_list<int> signals);

// Sets the status with which the guard exits. Until then it lets the signal kill the process.
void set_forced_exit_status(int status);

// Forces an exit after 1.5 s. Call it before an orderly exit, and on taking one of the guarded signals.
void exit_soon_regardless(std::optional<int> status = std::nullopt);

// While this exists, a guarded signal ends the process at once. It is for work that may block and that needs
// no cleaning up, such as loading files.
class ExitAtOnceOnSignal {
 public:
  // The guard's thread calls `last_words` before the exit, unless standard output is full.
  explicit ExitAtOnceOnSignal(std::function<void()> last_words = {});
  ExitAtOnceOnSignal(const ExitAtOnceOnSignal&) = delete;
  ExitAtOnceOnSignal& operator=(const ExitAtOnceOnSignal&) = delete;
  // Never returns once the guard has begun to exit.
  ~ExitAtOnceOnSignal();
};

}  // namespace ibscope::runtime
