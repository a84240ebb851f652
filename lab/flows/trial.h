#pragma once

#include <map>
#include <string>

#include "lab/flows/readings.h"

namespace ibscope::flows {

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

struct Accuracy {
  Ratio precision;  // Of the ports named, those that are roots.
  Ratio recall;     // Of the roots, those that were named.
  Ratio cause;      // Of the roots named, those with the right cause.
};

struct Score {
  Accuracy confirmed;  // Recall is of the roots that hold up a switch's port.
  Accuracy suspected;  // Recall is of those that hold up only adapters.
  Accuracy either;
  // Naming the switch ports that wait most: as many as there are such roots, or ten.
  Accuracy most_waiting;
  Accuracy ten_most_waiting;
  std::map<std::string_view, Accuracy> by_true_cause;  // Of confirmed roots; no precision.
  Ratio victims;                                       // Given to the root that they waited for most.
  Ratio named_unknown;                                 // Of the confirmed roots that are none.
  Ratio cured_by_rerouting;  // Of the roots that are said to come from uneven routing.
  Ratio scenarios_with_root;
  Ratio scenarios_with_suspect;
  Ratio busy_links;  // Nine tenths full, or more.
};

struct Trial {
  uint64_t first_seed = 0;
  unsigned scenarios = 0;
  bool faults = true;  // From one to three in each scenario.
  WaitCounters counters = WaitCounters::kWideOnSwitches;
  Timing timing = {};
};

// Holds the diagnosis of one pair of sweeps against the model. Two- and three-tier trees take turns.
Score run_trial(const Trial& trial);

// The diagnosis was developed on seeds from 1 to 2,000, and its figures are taken from here on.
constexpr uint64_t kFirstReportedSeed = 2'000'000;

// The tables of docs/validation.md.
std::string accuracy_report(uint64_t first_seed, unsigned scenarios);

}  // namespace ibscope::flows
