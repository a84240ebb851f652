#include "lab/packets/trial.h"

#include "fabric/congestion/diagnosis.h"
#include "lab/packets/watch.h"

namespace ibscope::packets {

Scores run_trial(const Trial& trial) {
  Scores scores;
  for (uint64_t seed = trial.first_seed; seed < trial.first_seed + trial.scenarios; ++seed) {
    Dice dice(seed);
    const size_t faults = seed % 3;
    const Scenario scenario = random_scenario(dice, trial.size, trial.traffic, faults);
    const std::vector<LinkRecord> records = simulate(scenario, trial.settings);
    const Readings readings = take_readings(scenario.network, records, trial.counters, dice);
    const FabricRates rates = rates_between(readings.earlier, readings.later);
    const Diagnosis of_means = diagnose_with_suspects(rates);
    const BurstReport bursts = watch_suspects(of_means.suspects, readings, records, trial.seconds_per_slot);
    score_diagnosis(scenario, records, readings, of_means.roots, faults == 0, scores.means);
    score_diagnosis(scenario, records, readings, diagnose(rates, {}, nullptr, &bursts), faults == 0,
                    scores.bursts);
  }
  return scores;
}

}  // namespace ibscope::packets
