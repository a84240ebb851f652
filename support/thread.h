#pragma once

#include <functional>
#include <string_view>
#include <thread>

#include "support/error.h"

namespace ibscope {

// What to tell the operator when a thread or a child process cannot be started for lack of tasks.
inline constexpr std::string_view kTaskLimitAdvice =
    "raise the limit on tasks (systemd's TasksMax, ulimit -u, or the container's pids limit)";

class NoThread : public Error {
 public:
  using Error::Error;
};

// Starts a thread that the signals of a terminal or a service manager never interrupt. Throws NoThread, with
// a message that names the limit.
std::jthread start_thread(std::function<void(const std::stop_token&)> work);

}  // namespace ibscope
