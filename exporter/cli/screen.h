#pragma once

#include <termios.h>

#include <optional>

#include "exporter/cli/lines.h"

namespace ibscope::cli {

struct WindowSize {
  size_t columns = 80;
  size_t rows = 24;
};

// Whether it is a terminal that understands escape sequences.
bool is_capable_terminal(int fd);
bool wants_colour();
WindowSize window_size();

// To standard output. False if the reader has gone; throws Error for other failures.
bool print(std::string_view text);

// The whole window, and the keyboard key by key. Both are put back as they were.
class Screen {
 public:
  Screen() { enter(); }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() { leave(); }

  bool reads_keys() const { return saved_.has_value(); }
  // What does not fit is cut off. The footer goes on the last row.
  void show(const Lines& lines, const Line& footer) const;
  // For Ctrl-Z: returns when the process goes on.
  void suspend();

 private:
  void enter();
  void leave();

  const bool colour_ = wants_colour();
  std::optional<termios> saved_;
};

}  // namespace ibscope::cli
