#include <fmt/core.h>

#include "lab/packets/trial.h"

namespace ibscope::packets {
namespace {

std::string cell(const Ratio& ratio) {
  return ratio.total == 0 ? "" : fmt::format("{:.1f}% of {}", 100 * ratio.value(), ratio.total);
}

std::string heading(std::string_view title) {
  return fmt::format(
      "\n| {} | Precision | Recall | Worst root named | Healthy runs with a false root "
      "|\n|---|---|---|---|---|\n",
      title);
}

std::string row(std::string_view traffic, std::string_view name, const Score& score) {
  return fmt::format("| {}, {} | {} | {} | {} | {} |\n", traffic, name, cell(score.precision),
                     cell(score.recall), cell(score.worst_root), cell(score.healthy_alarmed));
}

struct Both {
  Scores steady;
  Scores paused;
};

std::string rows(std::string_view name, const Both& both, Score Scores::*score) {
  return row("Steady", name, both.steady.*score) + row("Paused", name, both.paused.*score);
}

std::string details(const Score& steady, const Score& paused) {
  std::string text = "\n| From means alone | Steady | Paused |\n|---|---|---|\n";
  for (const auto& [name, ratio] :
       {std::pair{"Recall of roots that hold a switch port 15% of the time or more",
                  &Score::recall_of_severe},
        {"Recall of the others", &Score::recall_of_mild},
        {"Right cause, of the roots rightly named", &Score::cause},
        {"Suspected roots that are right", &Score::suspected_precision},
        {"Recall, with suspected roots", &Score::recall_with_suspected},
        {"Stalled ports given to a right root", &Score::victims},
        {"Throttled hosts named", &Score::throttled_named},
        {"The same, of those whose counter was not stuck", &Score::readable_named},
        {"Named hosts that waited", &Score::named_throttled},
        {"Hosts named by a confirmed root that waited for that root", &Score::named_rightly},
        {"Roots that hold up one job, but name a host of another", &Score::one_job_taken_for_two}}) {
    text += fmt::format("| {} | {} | {} |\n", name, cell(steady.*ratio), cell(paused.*ratio));
  }
  text +=
      "\n| True cause | Steady: recall | Right cause | Paused: recall | Right cause "
      "|\n|---|---|---|---|---|\n";
  for (const auto& [cause, recall] : steady.recall_by_cause) {
    const auto of = [cause = cause](const std::map<std::string_view, Ratio>& ratios) {
      return ratios.contains(cause) ? cell(ratios.at(cause)) : "";
    };
    text += fmt::format("| `{}` | {} | {} | {} | {} |\n", cause, cell(recall), of(steady.cause_by_cause),
                        of(paused.recall_by_cause), of(paused.cause_by_cause));
  }
  return text;
}

}  // namespace

std::string accuracy_report(uint64_t first_seed, unsigned scenarios) {
  const auto run = [&](unsigned count, const auto& change) {
    Trial trial{.first_seed = first_seed, .scenarios = count};
    change(trial);
    const Scores steady = run_trial(trial);
    trial.traffic = Traffic::kPaused;
    return Both{steady, run_trial(trial)};
  };
  const Both usual = run(scenarios, [](Trial&) {});
  const unsigned fewer = scenarios / 4;
  const Both large = run(fewer, [](Trial& trial) { trial.size = Size::kLarge; });
  const Both oldest_first =
      run(fewer, [](Trial& trial) { trial.settings.arbitration = Arbitration::kOldestFirst; });
  const Both edr = run(fewer, [](Trial& trial) { trial.counters = WaitCounters::kNarrowEdr; });
  const Both hdr = run(fewer, [](Trial& trial) { trial.counters = WaitCounters::kNarrowHdr; });
  const Both quick = run(fewer, [](Trial& trial) { trial.seconds_per_slot = 2e-6; });
  return heading("Confirmed roots") + rows("means alone", usual, &Scores::means) +
         rows("with `bursts`", usual, &Scores::bursts) + details(usual.steady.means, usual.paused.means) +
         heading("Other conditions") + rows("128 to 512 hosts", large, &Scores::means) +
         rows("128 to 512 hosts, with `bursts`", large, &Scores::bursts) +
         rows("oldest packet first", oldest_first, &Scores::means) +
         rows("32-bit waits at EDR", edr, &Scores::means) + rows("32-bit waits at HDR", hdr, &Scores::means) +
         rows("`bursts` on steps of about 1 ms", quick, &Scores::bursts);
}

}  // namespace ibscope::packets
