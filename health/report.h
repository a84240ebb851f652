#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fabric/model/file_origin.h"
#include "fabric/model/identity.h"
#include "fabric/model/job_copy.h"

namespace ibscope::health {

// Severities, the mildest first. A report's status is that of its worst finding, and kNote counts as OK.
enum class Severity : uint8_t { kNote, kUnknown, kWarning, kCritical };

// The names of a finding's severity and of a report's status, indexed by Severity.
inline constexpr std::array<std::string_view, 4> kSeverityNames{"note", "unknown", "warning", "critical"};
inline constexpr std::array<std::string_view, 4> kStatusNames{"ok", "unknown", "warning", "critical"};

struct Finding {
  Severity severity = Severity::kWarning;
  std::string check = {};
  std::string kind = {};
  std::string summary = {};
  std::string advice = {};
  // What the finding is about, if that is one node or port.
  std::string guid = {};
  std::string name = {};
  std::optional<unsigned> port = {};
  std::string display_name = {};  // Empty where it is `name`.
  // The far end of that port's link.
  std::string peer_guid = {};
  std::string peer_name = {};
  std::optional<unsigned> peer_port = {};
  std::string peer_display_name = {};
  // run_checks() fills in the hosts of both ends where a check has not, and then their jobs.
  std::string host = {};
  std::string peer_host = {};
  std::optional<std::vector<JobCopy>> jobs = {};  // Nothing while the running jobs are not known.
  std::optional<double> last_error_age_seconds = {};
  // What is wrong with the link: any of "down", "degraded" and "errors".
  std::vector<std::string> faults = {};

  // Each end's front-panel label, where that is not the port's number, and its module's serial number.
  std::string panel = {};
  std::string serial = {};
  std::string peer_panel = {};
  std::string peer_serial = {};

  // The rest is not in the JSON.
  // What this adds to a graver finding about the same link, if less than its summary.
  std::string detail = {};
  // Set in a finding about several ports, each of which a known fault must cover.
  std::vector<PortId> all_ports = {};
  bool only_drops = false;  // Its "errors" are link-downs and nothing else.
  bool suspects_cable = false;
  bool has_drops = false;
  // Set in a finding about several nodes, so that a report on one host can tell whether it is among them.
  std::vector<Guid> all_nodes = {};
};

// A switch's own word that it restarted, beside what its links show.
constexpr std::string_view kSwitchRestartedKind = "switch_restarted";

using Findings = std::vector<Finding>;

struct SkippedCheck {
  std::string check;
  std::string reason;
  bool off_by_default = false;  // Nobody has turned it off.
};

// The answer of /api/v1/check, and what `ibscope check` prints.
struct Report {
  Severity status = Severity::kUnknown;
  std::string summary;
  size_t finding_count = 0;
  std::vector<Finding> findings = {};  // The worst first. Only the first few of each kind.
  std::vector<std::string> checked = {};
  std::vector<SkippedCheck> skipped = {};
  std::optional<double> links_age_seconds = {};  // Since the links were last seen.
  std::string fabric_name = {};
  std::string exporter_version = {};  // Only in a report that an exporter has sent.
  std::optional<FileOrigin> origin = {};
  WallTime time = {};  // The moment from which its ages count back.
};

}  // namespace ibscope::health
