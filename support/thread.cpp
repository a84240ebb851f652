#include "support/thread.h"

#include <fmt/core.h>

#include <csignal>
#include <system_error>

namespace ibscope {
namespace {

// A new thread inherits its creator's mask.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGTSTP, SIGWINCH}) {
      sigaddset(&signals, number);
    }
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

std::jthread start_thread(std::function<void(const std::stop_token&)> work) {
  const BlockedSignals blocked;
  try {
    return std::jthread(std::move(work));
  } catch (const std::system_error& error) {
    throw NoThread(fmt::format("cannot start a thread: {}; {}", error.code().message(), kTaskLimitAdvice));
  }
}

}  // namespace ibscope
