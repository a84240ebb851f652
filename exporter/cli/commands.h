#pragma once

#include <optional>
#include <string>
#include <vector>

// `ibscope top` and `ibscope check`, which docs/commands.md describes. They return the exit status.
namespace ibscope::cli {

// Throws Error.
int run_top(const std::vector<std::string>& arguments);
// Does not throw: a failure is reported with the status UNKNOWN.
int run_check(const std::vector<std::string>& arguments);

// Runs the command that the first argument names. Returns nothing if it names none.
inline std::optional<int> run_command_if_asked(const std::vector<std::string>& arguments) {
  if (arguments.empty() || (arguments.front() != "top" && arguments.front() != "check")) {
    return std::nullopt;
  }
  return (arguments.front() == "top" ? run_top : run_check)({arguments.begin() + 1, arguments.end()});
}

}  // namespace ibscope::cli
