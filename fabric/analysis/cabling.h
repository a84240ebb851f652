#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "fabric/analysis/tiers.h"

namespace ibscope {

// The fabric as it should be.
struct ExpectedCabling {
  Topology topology;
  std::vector<Tier> tiers;
  size_t link_count = 0;

  explicit ExpectedCabling(Topology saved);
};

// Where either side knows a node only by a port's GUID, returns the plan with the GUID that `actual` has for
// that node, so that ports can be compared by id. `expected` may be null.
std::shared_ptr<const ExpectedCabling> with_guids_of(const Topology& actual,
                                                     std::shared_ptr<const ExpectedCabling> expected);

enum class CablingProblem : uint8_t { kMissing, kUnexpected, kMoved, kSlower };

std::string_view to_string(CablingProblem problem);

struct CablingMismatch {
  PortId port;  // It may be in only one of the two topologies.
  CablingProblem problem;

  bool operator==(const CablingMismatch&) const = default;
};

// Returns at most one mismatch for each port, sorted by port. A link that the walk could not see is not a
// mismatch.
std::vector<CablingMismatch> compare_cabling(const Topology& expected, const Topology& actual);

}  // namespace ibscope
