#pragma once

#include <map>
#include <string>
#include <string_view>

#include "fabric/model/topology.h"
#include "fabric/state/saved_counters.h"
#include "support/error.h"

// The state file's format, which docs/counters.md describes.
namespace ibscope {

constexpr int kStateVersion = 1;

struct SavedState {
  Topology topology;
  std::map<std::string, SavedCounters> counters;  // By collector.
};

class NewerStateError : public Error {
 public:
  using Error::Error;
};

// Throws NewerStateError, or Error if the text is damaged.
SavedState parse_state(std::string_view text);

// Rendering has two steps so that the topology, which is large and seldom changes, can be rendered once and
// reused.
std::string render_topology(const Topology& topology);
std::string render_state(std::string_view rendered_topology,
                         const std::map<std::string, SavedCounters>& saved_counters);

}  // namespace ibscope
