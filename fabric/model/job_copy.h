#pragma once

#include "fabric/model/job_table.h"

namespace ibscope {

// A job that outlives its table, in a report, an event or a capture.
struct JobCopy {
  std::string id;
  std::string user = {};
  std::string account = {};
  std::string partition = {};
  std::string name = {};
  std::vector<std::string> hosts = {};  // Only a capture keeps them.

  static JobCopy without_hosts(const Job& job) {
    return {std::string(job.id), std::string(job.user), std::string(job.account), std::string(job.partition),
            std::string(job.name)};
  }
  Job view() const { return {id, user, account, partition, name, {hosts.begin(), hosts.end()}}; }
};

}  // namespace ibscope
