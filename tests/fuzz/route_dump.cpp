#include "fabric/formats/route_dump.h"

#include <cstdlib>

#include "support/error.h"
#include "support/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  try {
    const RouteDump dump = parse_route_dump({reinterpret_cast<const char*>(data), size}, "dump");
    for (const auto& [guid, table] : dump.tables.by_switch) {
      const auto highest = static_cast<Lid>(table->size() - 1);
      if (!table->exit_for(highest) || (highest != 0 && !is_unicast(highest))) {
        std::abort();
      }
    }
  } catch (const Error& error) {
    if (error.what() != printable(error.what())) {
      std::abort();
    }
  }
  return 0;
}
