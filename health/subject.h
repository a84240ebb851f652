#pragma once

#include "fabric/model/topology.h"
#include "health/report.h"

// These fill in the node or the port that a finding is about.
namespace ibscope::health {

inline Finding about(const Node& node, Finding finding) {
  finding.guid = format_guid(node.guid);
  finding.name = node.name;
  finding.display_name = node.display_name;
  return finding;
}

inline Finding about(const Topology& topology, size_t port, Finding finding) {
  finding.port = topology.ports()[port].id.number;
  return about(topology.node_of(port), std::move(finding));
}

}  // namespace ibscope::health
