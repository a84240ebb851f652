#pragma once

#include <string_view>

namespace ibscope::runtime {

std::string_view version();
// The git commit, or "unknown" when built outside a checkout.
std::string_view revision();

}  // namespace ibscope::runtime
