#pragma once

#include <string_view>

namespace ibscope::runtime {

std::string_view version();
// Returns the git commit, or "unknown" for a build outside a checkout.
std::string_view revision();

}  // namespace ibscope::runtime
