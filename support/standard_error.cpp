#include "support/standard_error.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "support/line_queue.h"
#include "support/log.h"

namespace ibscope::standard_error {
namespace {

// Never destroyed: its thread may be stuck in a write at exit.
LineQueue* queued_lines = nullptr;

std::string tell_of_dropped(uint64_t lines) {
  return log::format_line(log::Level::kWarn,
                          fmt::format("{} log {} dropped because standard error took no more", lines,
                                      lines == 1 ? "line was" : "lines were"));
}

ssize_t queue_text(void* /*cookie*/, const char* text, size_t size) {
  queued_lines->add({text, size});
  return static_cast<ssize_t>(size);
}

}  // namespace

void never_block() {
  // If standard error is closed, the next file or socket would get its number, and the log with it.
  if (fcntl(STDERR_FILENO, F_GETFD) < 0) {
    if (const int null = open("/dev/null", O_WRONLY); null != STDERR_FILENO) {
      dup2(null, STDERR_FILENO);
      close(null);
    }
  }
  queued_lines = new LineQueue(STDERR_FILENO, tell_of_dropped, {});
  FILE* stream = fopencookie(nullptr, "w", {nullptr, queue_text, nullptr, nullptr});
  if (stream == nullptr) {
    throw std::bad_alloc();
  }
  static_cast<void>(std::setvbuf(stream, nullptr, _IONBF, 0));
  stderr = stream;
}

void flush(Duration patience) {
  if (queued_lines != nullptr) {
    queued_lines->flush(patience);
  }
}

uint64_t dropped_lines() {
  return queued_lines != nullptr ? queued_lines->dropped() : 0;
}

}  // namespace ibscope::standard_error
