#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/clock.h"

namespace ibscope {

// A command-line flag, bound to the variable that it sets. The variable's value is the default.
struct Flag {
  std::string name;        // Without dashes.
  std::string value_name;  // Empty for a switch, which also has a --no- form.
  std::string help;
  std::string default_text = {};
  // Throws Error, saying what a good value looks like. A switch gets "true" or "false".
  std::function<void(std::string_view)> set;
  bool repeatable = false;
};

Flag switch_flag(std::string name, bool& value, std::string help);
Flag text_flag(std::string name, std::string value_name, std::string& value, std::string help);
// Accepts durations of 1ms or more.
Flag duration_flag(std::string name, Duration& value, std::string help);
Flag number_flag(std::string name, unsigned& value, unsigned minimum, unsigned maximum, std::string help);
// Accepts numbers above 0. A default of 0 means that the flag is unset.
Flag real_flag(std::string name, double& value, double maximum, std::string help);

// Accepts decimal or hexadecimal. Throws Error.
unsigned parse_flag_number(std::string_view text, unsigned minimum, unsigned maximum);

}  // namespace ibscope
