#pragma once

#include <memory>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/counters/link_recorder.h"
#include "fabric/counters/outlying_totals.h"
#include "fabric/counters/rates.h"
#include "fabric/counters/rising_errors.h"
#include "support/lazy.h"

namespace ibscope {

// The perf collector's result: a sweep, and how it differs from earlier ones.
struct AnalysedSweep {
  std::shared_ptr<const AnalysedTopology> fabric;
  std::shared_ptr<const Sweep> sweep;
  std::shared_ptr<const FabricRates> rates = {};  // Null until two sweeps in a row have succeeded.
  RisingErrors errors = {};
  LinkHistory links = {};
  Lazy<OutlyingTotals> outliers = {};  // For outlying_totals().
};

// Compares each sweep with the one before. The fabric's rates are worked out here and nowhere else.
class SweepHistory {
 public:
  AnalysedSweep add(std::shared_ptr<const AnalysedTopology> fabric, Sweep sweep,
                    const JobTable* jobs = nullptr);
  void note_new_cables(const CableReplacements& replacements) { links_.note_new_cables(replacements); }
  // Null before the first sweep and after a failed one.
  const Sweep* last_sweep() const { return previous_.get(); }
  // No rate spans a failed sweep.
  void note_failure() { previous_.reset(); }

 private:
  std::shared_ptr<const Sweep> previous_;
  RisingErrors errors_;
  LinkRecorder links_;
};

}  // namespace ibscope
