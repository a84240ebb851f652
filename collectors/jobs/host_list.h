#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibscope::collectors {

// Expands "node[01-03,07],rack[1-2]n[1-4]" in order, repeats included. Brackets may nest.
// Throws Error if the list is malformed or has more than `max_hosts`, which is known before any is made.
std::vector<std::string> expand_host_list(std::string_view list, size_t max_hosts);

}  // namespace ibscope::collectors
