#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/congestion/diagnosis.h"
#include "fabric/model/job_table.h"

// Whom a root of congestion hurts, and whether anybody should be told. The metrics, the checks and the API
// all take their verdict from here.
namespace ibscope {

enum class Harm : uint8_t {
  kFault,       // A slow receiver, a degraded link or a credit loop, whoever waits for it.
  kOtherJobs,   // It holds up several jobs, or one whose traffic it is not.
  kOwnTraffic,  // One job fills its own links, and only that job waits.
  kUnknown,     // The cause or the jobs are not known, or hosts in no job or in several take part.
};

constexpr std::string_view to_string(Harm harm) {
  constexpr std::array<std::string_view, 4> kNames{"fault", "other_jobs", "own_traffic", "unknown"};
  return kNames.at(static_cast<size_t>(harm));
}

constexpr std::string_view pattern_name(bool intermittent) {
  return intermittent ? "intermittent" : "steady";
}

struct HeldJob {
  const Job* job = nullptr;
  // That of its longest held port, since a parallel job waits for its slowest host. Empty if none is timed.
  std::optional<double> share = {};
};

// A root and its consequences. It points into the root and the table of jobs.
struct AssessedRoot {
  const Root* root = nullptr;
  Harm harm = Harm::kUnknown;
  const Job* owner = nullptr;  // Only for Harm::kOwnTraffic.
  // Root::end_nodes. Of a leaf's senders, only those are kept that the root holds up, if it holds up any.
  std::vector<size_t> end_nodes = {};
  // Each once, the longest wait first. A node without a host goes by its display name.
  std::vector<std::string> held_hosts = {};
  std::vector<HeldJob> held_jobs = {};

  // Whether the port is known to be the place to act on, and it is a fault or hurts other jobs. Where the
  // harm is unknown, a steady root is taken to. Only such a root pages.
  bool actionable() const;
};

// `jobs` is null if the jobs are unknown.
AssessedRoot assess_root(const AnalysedTopology& fabric, const Root& root, const JobTable* jobs);

// Returns the actionable roots first and the suspected ones last. They otherwise keep their order.
std::vector<AssessedRoot> assess_roots(const AnalysedTopology& fabric, const std::vector<Root>& roots,
                                       const JobTable* jobs);

// Returns the jobs on the senders' hosts, the longest wait first.
std::vector<HeldJob> jobs_of_senders(const AnalysedTopology& fabric, const std::vector<HeldSender>& senders,
                                     const JobTable& jobs);

}  // namespace ibscope
