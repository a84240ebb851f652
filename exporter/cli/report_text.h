#pragma once

#include "exporter/api/report.h"
#include "exporter/cli/lines.h"

namespace ibscope::cli {

// The first line stands by itself, as Nagios wants it.
Lines draw_report(const api::Report& report, size_t width);

std::string report_as_json(const api::Report& report);

int nagios_exit_status(api::Severity status);

}  // namespace ibscope::cli
