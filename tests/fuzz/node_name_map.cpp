#include "fabric/formats/node_name_map.h"

#include <cstdlib>

#include "support/error.h"
#include "support/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  try {
    for (const auto& [guid, name] : parse_node_name_map({reinterpret_cast<const char*>(data), size}, "map")) {
      if (name.empty() || name != printable(name)) {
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
