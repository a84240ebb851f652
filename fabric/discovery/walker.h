#pragma once

#include <optional>

#include "fabric/discovery/raw_topology.h"
#include "fabric/mad/local_port.h"
#include "fabric/mad/settings.h"
#include "support/subprocess.h"

// libibnetdisc leaks, cannot be cancelled and can crash, so each walk gets a process of its own.
namespace ibscope {

// Starts this same program as the walker. Throws Error if it fails, crashes or misses the deadline.
RawTopology walk_in_child(const LocalPort& from, const MadSettings& settings, const Deadline& deadline);

// Returns the result of a walker process that has ended. Throws Error if it failed.
RawTopology raw_topology_from(const CommandResult& walker);

// If this process was started as the walker, walks and gives the exit status.
std::optional<int> run_walker_if_asked(int argc, char** argv);

}  // namespace ibscope
