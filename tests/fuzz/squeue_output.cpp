#include "collectors/jobs/squeue.h"
#include "job_checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  abort_unless_servable(collectors::parse_squeue_output({reinterpret_cast<const char*>(data), size}, "<>"));
  return 0;
}
