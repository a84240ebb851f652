#include "collectors/jobs/job_file.h"

#include "job_checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  abort_unless_servable(collectors::parse_job_file({reinterpret_cast<const char*>(data), size}, "jobs"));
  return 0;
}
