#include "health/checks/qos.h"

#include <fmt/format.h>

#include <map>

#include "fabric/analysis/vl_arbiter.h"
#include "fabric/model/display_names.h"
#include "fabric/qos/drift.h"
#include "health/subject.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

struct QosWording {
  Severity severity;
  const char* problem;
  const char* advice;
};

// In the order of QosFinding::Kind.
constexpr std::array<QosWording, 4> kQosWordings{
    {{Severity::kWarning, "A service level maps to a lane that gets nothing under load",
      "Give the lane a weight, lower VLHighLimit, or map its service levels elsewhere."},
     {Severity::kWarning, "Different arbitration weights act alike, because they are below one MTU",
      "Use weights that are multiples of MTU / 64."},
     {Severity::kNote, "A service level maps to a lane that is not in use, and is dropped",
      "Nothing to do, if those service levels are meant to be unused."},
     {Severity::kNote, "Service levels map differently for different input ports",
      "Nothing to do, if the routing engine does so on purpose."}}};

struct ProfileUsers {
  size_t ports = 0;
  size_t example = 0;
};

// Returns one finding for each problem, however many profiles have it.
Findings judge_profiles(const Topology& topology, const FabricQos& qos) {
  std::map<uint32_t, ProfileUsers> by_profile;
  for (size_t port = 0; port < qos.profile_of_port.size(); ++port) {
    if (const std::optional<uint32_t> profile = qos.profile_of_port[port]) {
      ++by_profile.try_emplace(*profile, ProfileUsers{0, port}).first->second.ports;
    }
  }
  std::map<std::pair<QosFinding::Kind, std::string>, ProfileUsers> by_problem;
  for (const auto& [profile, users] : by_profile) {
    std::map<QosFinding::Kind, std::string> lanes;
    for (const QosFinding& finding : qos_findings(qos.profiles[profile])) {
      std::string& list = lanes[finding.kind];
      list += finding.vl ? fmt::format("{}{}", list.empty() ? "VL " : ", ", *finding.vl) : "";
    }
    for (const auto& problem : lanes) {
      by_problem.try_emplace(problem, ProfileUsers{0, users.example}).first->second.ports += users.ports;
    }
  }
  Findings findings;
  for (const auto& [problem, users] : by_problem) {
    const auto& [kind, lanes] = problem;
    const QosWording& wording = kQosWordings.at(kind);
    findings.push_back(
        {.severity = wording.severity,
         .kind = std::string(QosFinding{kind}.name()),
         .summary = fmt::format("{}{} on {}, such as {}.", wording.problem,
                                lanes.empty() ? "" : fmt::format(" ({})", lanes),
                                count_of(users.ports, "port"), port_words(topology, users.example)),
         .advice = wording.advice});
  }
  return findings;
}

Findings judge_qos(const QosReading& reading, const FabricState& /*state*/) {
  const Topology& topology = *reading.topology;
  const FabricQos& qos = *reading.qos;
  Findings findings = judge_profiles(topology, qos);
  for (const QosOutlier& outlier : qos_outliers(topology, qos)) {
    findings.push_back(about(
        topology, outlier.port,
        {.kind = "qos_differs",
         .summary = fmt::format("{} has QoS profile {}, while most ports like it have {}.",
                                port_and_peer_words(topology, outlier.port),
                                qos.profiles[qos.profile_of_port[outlier.port].value()].id(),
                                qos.profiles[outlier.usual_profile].id()),
         .advice = "Compare them with smpquery sl2vl and vlarb, and have the subnet manager sweep again."}));
  }
  std::vector<std::string> unread;
  for (size_t port = 0; port < qos.profile_of_port.size(); ++port) {
    if (!qos.profile_of_port[port] && has_qos_settings(topology, port)) {
      unread.push_back(port_words(topology, port));
    }
  }
  if (!unread.empty()) {
    findings.push_back(
        {.severity = Severity::kUnknown,
         .kind = "qos_unread",
         .summary = fmt::format("The QoS settings of {} could not be read: {}.",
                                count_of(unread.size(), "port"), first_few(unread)),
         .advice = "Try smpquery sl2vl and vlarb on them. If they never answer, use --skip=qos."});
  }
  return findings;
}

}  // namespace

Check qos_check() {
  return {.name = "qos", .collector = "qos", .run = judging(judge_qos), .skip_stops_collector = true};
}

}  // namespace ibscope::health
