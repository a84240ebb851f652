#include "health/checks/local_links.h"

#include "health/local_ports.h"

namespace ibscope::health {
namespace {

Findings judge_local_links(const sysfs::LocalSweep& local, const FabricState& /*state*/) {
  Findings findings;
  bool any_active = false;
  for (const sysfs::LocalSweep::Port& port : local.ports) {
    const PortState state = port.state.value_or(PortState::kUnknown);
    any_active = any_active || state == PortState::kActive;
    const std::string words = local_port_words(port);
    Finding finding{.kind = "link_not_active",
                    .summary = words + " is up but not Active, and carries no data.",
                    .advice = "If it lasts, check that a subnet manager is running."};
    if (state == PortState::kDown) {
      finding = {.severity = Severity::kNote,
                 .kind = "link_down",
                 .summary = words + " is down.",
                 .advice = "If it should have a link, check its cable."};
    } else if (state == PortState::kUnknown) {
      finding = {.severity = Severity::kUnknown, .kind = "ports_unread", .summary = words + " has no state."};
    }
    if (state != PortState::kActive) {
      findings.push_back(about(port, std::move(finding)));
    }
  }
  if (!any_active) {
    findings.push_back({.severity = Severity::kCritical,
                        .kind = "no_active_port",
                        .summary = "No port of this host is Active.",
                        .advice = "Check its cables, and that a subnet manager is running."});
  }
  return findings;
}

}  // namespace

Check local_links_check() {
  return local_check("links", judge_local_links);
}

}  // namespace ibscope::health
