#pragma once

#include <functional>
#include <future>

#include "exporter/cli/source.h"
#include "support/file.h"

namespace ibscope::cli {

// Thrown when a signal or the user ends the command, so that all is put back on the way out.
struct Interrupted {};

// Signals and keys, taken one at a time. Make it before any thread starts, so that all inherit the mask.
class Events {
 public:
  explicit Events(bool full_screen);

  std::function<void(char)> on_key;           // Standard input is read only if this is set.
  std::function<void(int)> on_window_signal;  // SIGWINCH and SIGTSTP.

  // Returns at that time, or after one event.
  void wait(TimePoint until);

 private:
  FileDescriptor signals_;
};

// Asks sources on another thread, so that a slow one holds up no key or signal.
class Asker {
 public:
  Asker(Source& source, Events& events) : source_(source), events_(events) {}
  Asker(const Asker&) = delete;
  Asker& operator=(const Asker&) = delete;
  ~Asker() { stop_.request_stop(); }

  // Until the source is ready or the time is up. `show` is called often, with what the source is doing.
  void warm_up(Duration timeout, const std::function<void(const std::string&)>& show);
  ApiResponse get(const std::string& path, const http::NamedValues& query);
  health::Report check(const health::CheckRequest& request);

 private:
  template <typename Answer>
  Answer wait_for(std::function<Answer()> question);

  Source& source_;
  Events& events_;
  std::stop_source stop_;
  std::future<void> asking_;  // Outlives an interrupted wait, because its destructor waits for the source.
};

// Tells standard error what takes long: on a terminal in one line, which goes away again.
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
