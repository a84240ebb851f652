#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibscope::collectors {

// Expands a Slurm host list such as "node[01-03,07],rack[1-2]n[1-4]" in order, repeats included. Brackets may
// nest. Throws Error if the list is malformed or has more than `max_hosts` names, which are counted before
// any is built.
std::vector<std::string> expand_host_list(std::string_view list, size_t max_hosts);

}  // namespace ibscope::collectors
