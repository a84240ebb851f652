#include "fabric/formats/saved_topology.h"

#include <cstdlib>

#include "support/error.h"
#include "support/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  try {
    const Topology topology = parse_saved_topology({reinterpret_cast<const char*>(data), size}, "saved");
    for (size_t port = 0; port < topology.ports().size(); ++port) {
      const std::optional<size_t> peer = topology.peer_of(port);
      if (!peer || topology.peer_of(*peer) != port) {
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
