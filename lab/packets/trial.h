#pragma once

#include <string>

#include "lab/packets/score.h"

namespace ibscope::packets {

struct Trial {
  uint64_t first_seed = 0;
  unsigned scenarios = 0;  // They have no, one and two faults in turn.
  Size size = Size::kSmall;
  Traffic traffic = Traffic::kSteady;
  Settings settings = {};
  WaitCounters counters = WaitCounters::kWideOnSwitches;
  // Only fast readings depend on this. By default a step of a collective takes tens of milliseconds.
  double seconds_per_slot = 100e-6;
};

struct Scores {
  Score means;
  Score bursts;  // With fast readings of the suspects too.
};

// Holds the diagnosis of one pair of sweeps against the model, for each scenario.
Scores run_trial(const Trial& trial);

// The diagnosis was developed on seeds below 100,000, and its figures are taken from here on.
constexpr uint64_t kFirstReportedSeed = 2'000'000;

// The tables of docs/validation.md.
std::string accuracy_report(uint64_t first_seed, unsigned scenarios);

}  // namespace ibscope::packets
