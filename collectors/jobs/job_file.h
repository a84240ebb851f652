#pragma once

#include <string>
#include <string_view>

#include "collectors/jobs/listing.h"
#include "support/clock.h"

namespace ibscope::collectors {

// Each line is like: 812 node[01-04] user=user1 name="heat flow"
JobListing parse_job_file(std::string_view text, std::string_view file_name, const Deadline& deadline = {});

struct JobFile {
  JobListing listing;
  WallTime modified;
};

// Throws Error if the file cannot be read, or not by the deadline.
JobFile load_job_file(const std::string& path, const Deadline& deadline = {});

}  // namespace ibscope::collectors
