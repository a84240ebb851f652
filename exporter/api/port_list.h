#pragma once

#include <array>

#include "exporter/api/fields.h"
#include "exporter/api/parameters.h"
#include "exporter/api/roles.h"
#include "fabric/congestion/adapter_waits.h"

namespace ibscope::api {

// What filtering and sorting need to know about a port. It points into the PortList that it came from.
struct PortFacts {
  PortId id;
  Guid port_guid = 0;
  std::string_view name;
  std::string_view host = {};
  std::string_view job_host = {};  // `host`, or for a switch port the host at the far end.
  NodeKind kind = NodeKind::kAdapter;
  std::string_view tier = {};
  std::optional<size_t> peer = {};
  const PortRates* rates = nullptr;
  const PortSample* sample = nullptr;  // Null without a current sweep.
  Role role = Role::kNone;
  bool waits_were_seen = false;
  bool held_up = false;
  std::optional<AdapterWait> adapter_wait = {};  // Only for an adapter whose ticks are of unknown length.
  std::vector<std::pair<Counter, uint64_t>> rising_errors = {};
};

// The ports of the fabric, or those of this host.
class PortList {
 public:
  virtual ~PortList() = default;

  virtual size_t size() const = 0;
  // Returns nothing for a port that has no link, now or remembered.
  virtual std::optional<PortFacts> facts(size_t port) const = 0;
  // Writes the fields that say where the port is and describe its link.
  virtual void write_place(JsonWriter& json, size_t port) const = 0;
  // Writes interval_seconds and age_seconds.
  virtual void write_times(JsonWriter& json) const = 0;
};

// These throw Unavailable if there is no current data. The view must outlive the list.
std::shared_ptr<const PortList> list_fabric_ports(const View& view);
std::shared_ptr<const PortList> list_local_ports(const View& view);

// Writes a linked port of the fabric, as /api/v1/ports lists it.
void write_port_fields(JsonWriter& json, const View& view, const std::shared_ptr<const PortList>& list,
                       size_t port);
// Writes each counter's rise as an object, or null for a port that was not read. `port` may be null.
void write_rising_errors(JsonWriter& json, const PortFacts* port);
// Likewise for the error totals that are above 0.
void write_error_totals(JsonWriter& json, const PortFacts* port);

// Returns true for scope=local. Without that parameter, returns true if the exporter watches no fabric.
bool asks_for_local_scope(const Parameters& parameters, const View& view);

}  // namespace ibscope::api
