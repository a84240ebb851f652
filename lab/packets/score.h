#pragma once

#include "fabric/congestion/diagnosis.h"
#include "lab/packets/readings.h"

namespace ibscope::packets {

struct Ratio {
  size_t hits = 0;
  size_t total = 0;

  void count(bool hit) {
    hits += hit ? 1 : 0;
    ++total;
  }
  // Not a number if nothing was counted.
  double value() const { return static_cast<double>(hits) / static_cast<double>(total); }
};

// Of confirmed roots, unless it says otherwise.
struct Score {
  Ratio precision;
  Ratio recall;
  Ratio recall_of_severe;  // Of the roots that hold a switch's port 15% of the time.
  Ratio recall_of_mild;
  Ratio worst_root;       // Of the runs with a root that must be found, those where the worst was named.
  Ratio healthy_alarmed;  // Of the runs without a fault, those with a false root.
  Ratio cause;            // Of the roots rightly named, those with the right cause.
  std::map<std::string_view, Ratio> recall_by_cause;
  std::map<std::string_view, Ratio> cause_by_cause;

  Ratio suspected_precision;
  Ratio recall_with_suspected;
  Ratio victims;  // Of the stalled victims, those that waited 5% of the time for their root, or for no other
                  // more.

  Ratio throttled_named;  // Of the hosts that waited a tenth of the time, those that some root names.
  Ratio readable_named;   // The same, of those whose PortXmitWait was not stuck.
  Ratio named_throttled;  // Of the hosts named, those that waited at least 5% of the time.
  Ratio named_rightly;    // Of the hosts that a confirmed root names, those that waited for it.
  // Of the right roots that truly hold up only one job, those that name a host of another.
  Ratio one_job_taken_for_two;
};

// Holds one diagnosis against the model's records, and adds the outcome to `score`.
void score_diagnosis(const Scenario& scenario, const std::vector<LinkRecord>& records,
                     const Readings& readings, const std::vector<Root>& roots, bool healthy, Score& score);

}  // namespace ibscope::packets
