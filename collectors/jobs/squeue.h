#pragma once

#include <string>
#include <string_view>

#include "collectors/jobs/listing.h"
#include "support/clock.h"

namespace ibscope::collectors {

// Each row is an id, hosts, user, account, partition and name, with `marker` after each.
JobListing parse_squeue_output(std::string_view output, std::string_view marker,
                               const Deadline& deadline = {});

// Asks Slurm for the running jobs. Throws Error if `program` fails or passes the deadline.
JobListing run_squeue(const std::string& program, const Deadline& deadline);

}  // namespace ibscope::collectors
