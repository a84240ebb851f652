#pragma once

#include <map>
#include <memory>
#include <vector>

#include "fabric/congestion/diagnosis.h"

namespace ibscope {

// Keeps roots from flapping. A root is reported once two of three successive diagnoses find it. It is
// dropped, or changes its cause, once two in a row fail to find it with that cause. Suspected roots pass
// through as they are.
class RootTracker {
 public:
  // Takes a diagnosis and returns the roots to report. The very first is taken as it is, so that a restart
  // leaves no gap.
  std::vector<Root> update(const std::shared_ptr<const Topology>& topology, std::vector<Root> found);

  // Call this when the fabric cannot be read. The next diagnosis then counts as the first.
  void forget() { *this = {}; }

 private:
  struct Track {
    std::optional<Root> named;
    unsigned misses = 0;
  };

  void move_to(const std::shared_ptr<const Topology>& topology);

  std::shared_ptr<const Topology> topology_;
  std::map<size_t, Track> tracks_;  // By port.
};

}  // namespace ibscope
