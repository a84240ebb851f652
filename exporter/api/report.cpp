#include "exporter/api/report.h"

#include "exporter/api/fields.h"

namespace ibscope::api {
namespace {

void write_jobs_of(JsonWriter& json, const health::Finding& finding) {
  if (!finding.jobs) {
    json.field("jobs", std::nullopt);
    return;
  }
  json.key("jobs").array(
      *finding.jobs, [&](const JobCopy& job) { json.object([&] { write_job_fields(json, job.view()); }); });
}

}  // namespace

void write_report_fields(JsonWriter& json, const health::Report& report) {
  json.field("status", health::kStatusNames.at(static_cast<size_t>(report.status)));
  json.field("summary", report.summary);
  json.field("finding_count", report.finding_count);
  json.key("findings").array(report.findings, [&](const health::Finding& finding) {
    json.object([&] {
      json.field("severity", health::kSeverityNames.at(static_cast<size_t>(finding.severity)));
      json.field("check", finding.check);
      json.field("kind", finding.kind);
      json.field("summary", finding.summary);
      json.field("advice", finding.advice);
      json.field("guid", finding.guid);
      json.field("name", finding.name);
      json.field("display_name", finding.display_name.empty() ? finding.name : finding.display_name);
      json.field("port", finding.port);
      json.field("host", finding.host);
      json.field("peer_guid", finding.peer_guid);
      json.field("peer_name", finding.peer_name);
      json.field("peer_display_name",
                 finding.peer_display_name.empty() ? finding.peer_name : finding.peer_display_name);
      json.field("peer_port", finding.peer_port);
      json.field("peer_host", finding.peer_host);
      json.field("panel", finding.panel);
      json.field("serial", finding.serial);
      json.field("peer_panel", finding.peer_panel);
      json.field("peer_serial", finding.peer_serial);
      write_jobs_of(json, finding);
      json.field("last_error_age_seconds", finding.last_error_age_seconds);
      json.key("faults").array(finding.faults);
    });
  });
  json.field("links_age_seconds", report.links_age_seconds);
  json.key("checked").array(report.checked);
  json.key("skipped").array(report.skipped, [&](const health::SkippedCheck& skipped) {
    json.object([&] {
      json.field("check", skipped.check);
      json.field("reason", skipped.reason);
      json.field("off_by_default", skipped.off_by_default);
    });
  });
}

}  // namespace ibscope::api
