#pragma once

#include <string>

#include "collectors/context.h"
#include "fabric/polling/background_scan.h"

namespace ibscope::collectors {

// Asks for a walk if the scan found the topology out of date. Returns what goes in Collected::failure.
inline std::string conclude(const BackgroundScan::Result& result, const std::string& collector,
                            Context& context) {
  if (result.lid_changed_hands) {
    context.request_run("topology");
  }
  return result.finished ? ""
                         : "ran out of time, and will start with the other ports next; raise --collector." +
                               collector + ".timeout";
}

}  // namespace ibscope::collectors
