#pragma once

#include "exporter/api/fields.h"

namespace ibscope::api {

// Writes panel, module and phy for a port of latest_fabric(). Each is null where it is not known.
void write_cable_fields(JsonWriter& json, const View& view, size_t port);

}  // namespace ibscope::api
