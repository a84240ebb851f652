#include "exporter/api/report.h"

namespace ibscope::api {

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
    });
  });
  json.field("links_age_seconds", report.links_age_seconds);
  json.key("checked").array(report.checked);
  json.key("skipped").array(report.skipped, [&](const health::SkippedCheck& skipped) {
    json.object([&] {
      json.field("check", skipped.check);
      json.field("reason", skipped.reason);
    });
  });
}

}  // namespace ibscope::api
