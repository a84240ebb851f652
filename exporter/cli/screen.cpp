#include "exporter/cli/screen.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "support/error.h"

namespace ibscope::cli {
namespace {

// These switch to the alternate screen with no cursor and no line wrapping, and back.
constexpr std::string_view kTakeWindow = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view kGiveWindowBack = "\x1b[?7h\x1b[?25h\x1b[?1049l";

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

bool send_to_output(std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
}

}  // namespace

bool is_capable_terminal(int fd) {
  return isatty(fd) == 1 && !environment_value("TERM").empty() && environment_value("TERM") != "dumb";
}

bool wants_colour() {
  return is_capable_terminal(STDOUT_FILENO) && environment_value("NO_COLOR").empty();
}

WindowSize window_size() {
  winsize size{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0;
  return known ? WindowSize{size.ws_col, size.ws_row} : WindowSize{};
}

bool print(std::string_view text) {
  const bool sent = send_to_output(text);
  if (!sent && errno != EPIPE) {
    throw Error("cannot write to standard output: " + errno_text(errno));
  }
  return sent;
}

void Screen::show(const Lines& lines, const Line& footer) const {
  const WindowSize size = window_size();
  std::string text;
  for (size_t row = 1; row <= size.rows; ++row) {
    Line line = row == size.rows ? footer : Line{};
    if (row < size.rows && row <= lines.size()) {
      line = lines[row - 1];
    }
    line.text = cut_to(line.text, size.columns);
    text += fmt::format("\x1b[{};1H\x1b[K{}", row, colour_ ? with_colour(line) : line.text);
  }
  print(text);
}

void Screen::suspend() {
  leave();
  static_cast<void>(std::raise(SIGSTOP));
  enter();
}

void Screen::enter() {
  if (termios mode{}; tcgetattr(STDIN_FILENO, &mode) == 0) {
    saved_ = mode;
    mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    mode.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  }
  send_to_output(kTakeWindow);
}

void Screen::leave() {
  send_to_output(kGiveWindowBack);
  if (saved_) {
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &*saved_);
  }
}

}  // namespace ibscope::cli
