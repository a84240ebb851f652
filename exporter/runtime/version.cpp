#include "exporter/runtime/version.h"

namespace ibscope::runtime {

std::string_view version() {
  return IBSCOPE_VERSION;
}

std::string_view revision() {
  return IBSCOPE_REVISION;
}

}  // namespace ibscope::runtime
