#include "health/checks/mtu.h"

#include <fmt/format.h>

#include "fabric/model/display_names.h"
#include "fabric/mtu/mtu_reader.h"
#include "health/subject.h"

namespace ibscope::health {
namespace {

Findings judge_mtus(const MtuReading& reading, const FabricState& /*state*/) {
  const Topology& topology = *reading.topology;
  unsigned largest = 0;
  for (const auto& [port, bytes] : reading.bytes_by_port) {
    largest = std::max(largest, bytes.value_or(0));
  }
  Findings findings;
  for (const auto& [port, bytes] : reading.bytes_by_port) {
    const std::string words = port_words(topology, port);
    if (!bytes) {
      findings.push_back(about(topology, port,
                               {.severity = Severity::kUnknown,
                                .kind = "mtu_unread",
                                .summary = fmt::format("The MTU of {} could not be read.", words)}));
    } else if (*bytes < largest) {
      findings.push_back(
          about(topology, port,
                {.kind = "mtu_low",
                 .summary = fmt::format("{} has an MTU of {}, and others have {}.", words, *bytes, largest),
                 .advice = "Check the MTU that both ends of its link support."}));
    }
  }
  return findings;
}

}  // namespace

Check mtu_check() {
  return {.name = "mtu", .collector = "mtu", .run = judging(judge_mtus), .skip_stops_collector = true};
}

}  // namespace ibscope::health
