#pragma once

#include <chrono>
#include <cstdlib>
#include <thread>

namespace ibscope::runtime {

// Forces the process to exit after 1.5 s. Call it before an orderly exit, since a driver or a library's exit
// handler may never return.
inline void exit_soon_regardless(int status) {
  std::thread([status] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    std::_Exit(status);
  }).detach();
}

}  // namespace ibscope::runtime
