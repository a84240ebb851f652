#pragma once

#include "exporter/cli/lines.h"
#include "health/report.h"

namespace ibscope::cli {

// Lays out the report. Its first line is a complete summary, as Nagios expects.
Lines draw_report(const health::Report& report, size_t width);

std::string report_as_json(const health::Report& report);

int nagios_exit_status(health::Severity status);

}  // namespace ibscope::cli
