#include "exporter/runtime/exit_guard.h"

#include <poll.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "support/subprocess.h"
#include "support/thread.h"

namespace ibscope::runtime {
namespace {

constexpr std::chrono::milliseconds kTimeForOrderlyExit{1500};
// Shells report a death by signal N as this plus N.
constexpr int kSignalledStatusBase = 128;

struct ExitGuard {
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<pthread_t> thread;
  int wake_signal = 0;
  bool caller_is_exiting = false;
  std::optional<int> status;
  bool at_once = false;
  std::function<void()> last_words;
};

ExitGuard& exit_guard() {
  // Never destroyed: it has to work while the exit handlers run.
  static auto* const instance = new ExitGuard;
  return *instance;
}

bool standard_output_has_room() {
  pollfd output{STDOUT_FILENO, POLLOUT, 0};
  return poll(&output, 1, 0) == 1 && output.revents == POLLOUT;
}

[[noreturn]] void die_of(int number) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  static_cast<void>(std::signal(number, SIG_DFL));
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  static_cast<void>(std::raise(number));
  // The first process of a container survives that.
  std::_Exit(kSignalledStatusBase + number);
}

[[noreturn]] void force_exit_after(const sigset_t& signals) {
  int number = 0;
  sigwait(&signals, &number);
  ExitGuard& guard = exit_guard();
  std::unique_lock lock(guard.mutex);
  if (!guard.caller_is_exiting) {
    // Every thread blocks the signal, so it stays pending until the caller takes it.
    kill(getpid(), number);
  }
  guard.changed.wait_for(lock, kTimeForOrderlyExit, [&] { return guard.at_once; });
  end_all_children();
  if (guard.last_words && standard_output_has_room()) {
    guard.last_words();
  }
  if (guard.status) {
    std::_Exit(*guard.status);
  }
  die_of(number);
}

}  // namespace

void guard_exit(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : signals) {
    sigaddset(&set, number);
  }
  ExitGuard& guard = exit_guard();
  const std::lock_guard lock(guard.mutex);
  std::jthread thread = start_thread([set](const std::stop_token&) { force_exit_after(set); });
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  guard.thread = thread.native_handle();
  guard.wake_signal = *signals.begin();
  thread.detach();
}

void set_forced_exit_status(int status) {
  const std::lock_guard lock(exit_guard().mutex);
  exit_guard().status = status;
}

void exit_soon_regardless(std::optional<int> status) {
  ExitGuard& guard = exit_guard();
  const std::lock_guard lock(guard.mutex);
  if (status) {
    guard.status = status;
  }
  guard.caller_is_exiting = true;
  if (guard.thread) {
    pthread_kill(*guard.thread, guard.wake_signal);
  }
}

ExitAtOnceOnSignal::ExitAtOnceOnSignal(std::function<void()> last_words) {
  ExitGuard& guard = exit_guard();
  const std::lock_guard lock(guard.mutex);
  guard.at_once = true;
  guard.last_words = std::move(last_words);
  guard.changed.notify_one();
}

ExitAtOnceOnSignal::~ExitAtOnceOnSignal() {
  ExitGuard& guard = exit_guard();
  const std::lock_guard lock(guard.mutex);
  guard.at_once = false;
  guard.last_words = nullptr;
}

}  // namespace ibscope::runtime
