#pragma once

#include "exporter/api/json_writer.h"
#include "health/report.h"

namespace ibscope::api {

void write_report_fields(JsonWriter& json, const health::Report& report);

}  // namespace ibscope::api
