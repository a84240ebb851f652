#include "exporter/cli/events.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "exporter/cli/screen.h"
#include "exporter/runtime/exit_guard.h"
#include "support/error.h"
#include "support/standard_error.h"
#include "support/thread.h"

namespace ibscope::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPollingPause = 20ms;
// Off a terminal, progress is shown only after this long, so that a small fabric adds no lines to a log or to
// a cron job's output.
constexpr Duration kQuietWhenLogged = 5s;
constexpr Duration kPatienceWithProgress = 1s;

void tell(const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace

Events::Events(bool full_screen, int status_if_interrupted) {
  const std::initializer_list<int> ending{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  runtime::set_forced_exit_status(status_if_interrupted);
  runtime::guard_exit(ending);
  standard_error::never_block();
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : ending) {
    sigaddset(&signals, signal);
  }
  if (full_screen) {
    sigaddset(&signals, SIGWINCH);
    sigaddset(&signals, SIGTSTP);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  signals_ = FileDescriptor(signalfd(-1, &signals, SFD_CLOEXEC));
  if (!signals_) {
    throw Error("cannot watch for signals: " + errno_text(errno));
  }
}

void Events::wait(TimePoint until) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(
      std::clamp<Duration>(until - system_clock().now(), 0s, 1h));
  std::array<pollfd, 2> watched{{{signals_.get(), POLLIN, 0}, {on_key ? STDIN_FILENO : -1, POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), static_cast<int>(left.count())) <= 0) {
    return;
  }
  if (signalfd_siginfo signal{};
      watched[0].revents != 0 && read(signals_.get(), &signal, sizeof signal) > 0) {
    if (signal.ssi_signo != SIGWINCH && signal.ssi_signo != SIGTSTP) {
      runtime::exit_soon_regardless();
      throw Interrupted();
    }
    on_window_signal(static_cast<int>(signal.ssi_signo));
  } else if (char key = 0; watched[1].revents != 0) {
    if (read(STDIN_FILENO, &key, 1) != 1) {
      throw Interrupted();
    }
    on_key(key);
  }
}

void Asker::warm_up(Duration timeout, const std::function<void(const std::string&)>& show) {
  const TimePoint give_up = system_clock().now() + timeout;
  for (std::string stage = source_.progress(); !stage.empty() && system_clock().now() < give_up;
       stage = source_.progress()) {
    show(stage);
    events_.wait(system_clock().now() + kPollingPause);
  }
}

template <typename Answer>
Answer Asker::wait_for(std::function<Answer()> question) {
  const auto task = std::make_shared<std::packaged_task<Answer()>>(std::move(question));
  std::future<Answer> answer = task->get_future();
  // The last question's thread has its answer, and ends before the next starts.
  asking_ = {};
  asking_ = start_thread([task](const std::stop_token&) { (*task)(); });
  while (answer.wait_for(kPollingPause) != std::future_status::ready) {
    events_.wait(system_clock().now());
  }
  // The thread ends first, so that an exception is freed by the thread that catches it.
  asking_.join();
  return answer.get();
}

ApiResponse Asker::get(const std::string& path, const http::NamedValues& query) {
  return wait_for<ApiResponse>([this, path, query] { return source_.get(path, query, stop_.get_token()); });
}

health::Report Asker::check(const health::CheckRequest& request) {
  return wait_for<health::Report>([this, request] { return source_.check(request, stop_.get_token()); });
}

ProgressLine::~ProgressLine() {
  if (!shown_.empty() && is_capable_terminal(STDERR_FILENO)) {
    tell("\r\x1b[K");
  }
  // What follows on standard output may go to the same place.
  standard_error::flush(kPatienceWithProgress);
}

void ProgressLine::show(const std::string& stage) {
  const Duration elapsed = system_clock().now() - start_;
  const bool live = is_capable_terminal(STDERR_FILENO);
  const std::string text =
      live ? fmt::format("\r\x1b[K{} ({} s)", stage, elapsed / 1s) : fmt::format("ibscope: {}\n", stage);
  if (text != shown_ && (live || elapsed >= kQuietWhenLogged)) {
    tell(text);
    shown_ = text;
  }
}

}  // namespace ibscope::cli
