#pragma once

#include <functional>
#include <future>
#include <thread>

#include "exporter/cli/source.h"
#include "support/file.h"

namespace ibscope::cli {

// Thrown when a signal or the user ends the command, so that destructors restore the terminal.
struct Interrupted {};

// Delivers signals and key presses one at a time. Create it before any thread starts, so that all threads
// inherit the signal mask.
class Events {
 public:
  // If the command is stuck when a signal comes, the process exits with `status_if_interrupted`.
  Events(bool full_screen, int status_if_interrupted);

  std::function<void(char)> on_key;           // Standard input is read only if this is set.
  std::function<void(int)> on_window_signal;  // SIGWINCH and SIGTSTP.

  // Handles one event and returns, or returns at `until` if none comes.
  void wait(TimePoint until);

 private:
  FileDescriptor signals_;
};

// Queries a Source on another thread, so that a slow answer delays no key or signal.
class Asker {
 public:
  Asker(Source& source, Events& events) : source_(source), events_(events) {}
  Asker(const Asker&) = delete;
  Asker& operator=(const Asker&) = delete;
  ~Asker() { stop_.request_stop(); }

  // Waits until the source is ready or the timeout passes. Calls `show` often, with what the source is doing.
  void warm_up(Duration timeout, const std::function<void(const std::string&)>& show);
  ApiResponse get(const std::string& path, const http::NamedValues& query);
  health::Report check(const health::CheckRequest& request);

 private:
  template <typename Answer>
  Answer wait_for(std::function<Answer()> question);

  Source& source_;
  Events& events_;
  std::stop_source stop_;
  std::jthread asking_;  // Outlives an interrupted wait, because its destructor waits for the source.
};

// Shows the progress of a slow step on standard error. On a terminal it is one line, erased at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const std::string& stage);

 private:
  const TimePoint start_ = system_clock().now();
  std::string shown_;
};

}  // namespace ibscope::cli
