#pragma once

#include <memory>
#include <span>

#include "fabric/mad/local_port.h"
#include "fabric/mad/mad_class.h"
#include "fabric/mad/transport.h"

// All that goes through libibumad.
namespace ibscope {

// Sorted by device and number. `device` limits it to one, which spares the others' firmware the questions.
std::vector<LocalPort> list_umad_ports(const std::string& device = {});

// Throws Error, saying what to do.
std::unique_ptr<Transport> open_umad_transport(const LocalPort& port, MadClass mad_class);

// Prefers full membership, since two limited members cannot talk. Nothing if the port is not in the
// partition.
std::optional<int> find_p_key_index(std::span<const uint16_t> table, uint16_t p_key);

}  // namespace ibscope
