#include "collectors/jobs/job_file.h"

#include "job_checks.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  try {
    abort_unless_servable(collectors::parse_job_file({reinterpret_cast<const char*>(data), size}, "jobs"));
  } catch (const Error& error) {
    if (error.what() != printable(error.what())) {
      std::abort();
    }
  }
  return 0;
}
