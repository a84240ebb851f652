#pragma once

#include <termios.h>

#include <optional>

#include "exporter/cli/lines.h"

namespace ibscope::cli {

struct WindowSize {
  size_t columns = 80;
  size_t rows = 24;
};

// Whether `fd` is a terminal that understands escape sequences.
bool is_capable_terminal(int fd);
bool wants_colour();
WindowSize window_size();

// Writes to standard output. Returns false if the reader has gone, and throws Error for other failures.
bool print(std::string_view text);

// Takes over the terminal's window, and has keys delivered without Enter. The destructor restores both.
class Screen {
 public:
  Screen() { enter(); }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() { leave(); }

  bool reads_keys() const { return saved_.has_value(); }
  // Draws the lines, with the footer on the last row. What does not fit is cut off.
  void show(const Lines& lines, const Line& footer) const;
  // Restores the terminal and stops the process, for Ctrl-Z. Returns when the process is continued.
  void suspend();

 private:
  void enter();
  void leave();

  const bool colour_ = wants_colour();
  std::optional<termios> saved_;
};

}  // namespace ibscope::cli
