#include "exporter/runtime/command_line.h"

#include <fmt/core.h>

// Only the parts of CLI11 that are used, which compile much faster than the whole.
// clang-format off
#include <CLI/App.hpp>
#include <CLI/Formatter.hpp>
#include <CLI/Config.hpp>
// clang-format on

#include <algorithm>
#include <functional>
#include "support/error.h"
#include "support/log.h"

namespace ibscope::runtime {
namespace {

constexpr size_t kHelpWidth = 100;
constexpr size_t kHelpIndent = 36;

void set_flag(const Flag& flag, const std::string& value) {
  try {
    if (flag.value_name.empty() && value != "true" && value != "false") {
      throw Error("expected true, false or no value");
    }
    if (value.empty() || value.starts_with("--")) {
      throw Error(fmt::format("expected a value, as in --{}={}", flag.name, flag.value_name));
    }
    flag.set(value);
  } catch (const Error& error) {
    throw Error(fmt::format("bad value '{}' for --{}: {}", value, flag.name, error.what()));
  }
}

const CLI::Option* declare(CLI::App& app, const Flag& flag) {
  if (flag.value_name.empty()) {
    const std::string names = fmt::format("{1}--{0},!--no-{0}", flag.name, flag.name == "help" ? "-h," : "");
    return app.add_flag(names)->take_last()->each(
        [&flag](const std::string& value) { set_flag(flag, value); });
  }
  const auto set_all = [&flag](const CLI::results_t& values) {
    for (const std::string& value : values) {
      set_flag(flag, value);
    }
    return true;
  };
  return app.add_option("--" + flag.name, set_all)
      ->multi_option_policy(flag.repeatable ? CLI::MultiOptionPolicy::TakeAll
                                            : CLI::MultiOptionPolicy::TakeLast);
}

void note_use(const Flag& flag, const std::vector<std::string>& values, Arguments& found) {
  if (values.empty()) {
    return;
  }
  if (!flag.value_name.empty() || values.back() != "false") {
    found.given.push_back(flag.name);
  }
  // The warning leaves out the values, which may hold a key or a password.
  if (!flag.repeatable &&
      std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end()) {
    found.warnings.push_back(
        fmt::format("--{} is given with different values; all but the last are ignored", flag.name));
  }
}

// Appends wrapped help text to a line that is already `column` characters wide.
void append_wrapped(std::string& out, size_t column, std::string_view text) {
  while (!text.empty()) {
    out.append(kHelpIndent - column, ' ');
    size_t length = text.size();
    if (length > kHelpWidth - kHelpIndent) {
      length = std::min(text.rfind(' ', kHelpWidth - kHelpIndent), text.size());
    }
    out.append(text.substr(0, length)) += '\n';
    text.remove_prefix(std::min(length + 1, text.size()));
    column = 0;
  }
}

}  // namespace

bool Arguments::has(std::string_view flag) const {
  return std::find(given.begin(), given.end(), flag) != given.end();
}

Arguments apply_known_arguments(const std::vector<std::string>& arguments, const std::vector<Flag>& flags) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> declared;
  declared.reserve(flags.size());
  for (const Flag& flag : flags) {
    declared.push_back(declare(app, flag));
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; see --help", error.what()));
  }
  Arguments found;
  found.unknown = app.remaining();
  for (size_t index = 0; index < flags.size(); ++index) {
    note_use(flags[index], declared[index]->results(), found);
  }
  return found;
}

Arguments apply_arguments(const std::vector<std::string>& arguments, const std::vector<Flag>& flags) {
  Arguments found = apply_known_arguments(arguments, flags);
  if (const std::vector<std::string>& extras = found.unknown; !extras.empty()) {
    // The message leaves out the flag's value, which may be a secret key given in place of a file's name.
    const std::string name = extras.front().substr(0, extras.front().find('='));
    throw Error(
        fmt::format("unknown {} '{}'; see --help", name.starts_with('-') ? "flag" : "argument", name));
  }
  return found;
}

std::vector<Flag> flags_in(const std::vector<FlagGroup>& groups) {
  std::vector<Flag> flags;
  for (const FlagGroup& group : groups) {
    flags.insert(flags.end(), group.flags.begin(), group.flags.end());
  }
  return flags;
}

void log_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    log::warn("{}", warning);
  }
}

std::string describe_flags(const std::vector<FlagGroup>& groups) {
  std::string out;
  for (const FlagGroup& group : groups) {
    out += fmt::format("\n{}\n", group.heading);
    for (const Flag& flag : group.flags) {
      const std::string usage =
          fmt::format("  --{}{}{}", flag.name, flag.value_name.empty() ? "" : "=", flag.value_name);
      const bool fits = usage.size() + 2 <= kHelpIndent;
      out += fits ? usage : usage + '\n';
      append_wrapped(
          out, fits ? usage.size() : 0,
          flag.default_text.empty() ? flag.help : fmt::format("{} [{}]", flag.help, flag.default_text));
    }
  }
  return out;
}

}  // namespace ibscope::runtime
