#pragma once

#include <string>
#include <vector>

#include "support/clock.h"

namespace ibscope {

struct Command {
  std::string program;                 // Looked up on PATH. No shell is involved.
  std::vector<std::string> arguments;  // Starting with the name that the process shows.
  std::string input = {};              // At most 4 kB, which a pipe takes without blocking.
  size_t max_output_bytes = size_t{256} << 20;
  std::vector<std::string> variables = {};  // As NAME=value, on top of our own environment.
};

struct CommandResult {
  enum class End { kExited, kSignalled, kCutOff };
  End end = End::kExited;
  int code = 0;  // The exit status or the signal.
  std::string output = {};
  std::string errors = {};  // The last few kB.

  bool succeeded() const { return end == End::kExited && code == 0; }
};

// Runs a child with no descriptor of ours but its three pipes, and kills it at the deadline, which is on the
// system clock. Throws Error if it cannot be started or prints too much.
CommandResult run_command(const Command& command, const Deadline& deadline);

// Kills every running child with whatever it started, and lets no more start. For an exit that does not wait
// for the threads in run_command().
void end_all_children();

}  // namespace ibscope
