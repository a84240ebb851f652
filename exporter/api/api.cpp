#include "exporter/api/api.h"

#include <fmt/core.h>

#include <algorithm>

#include "exporter/api/answers.h"
#include "exporter/api/cable_list.h"
#include "metrics/deflate.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

struct Route {
  std::string_view path;
  Answer (*answer)(const View&, const http::NamedValues&);
};

constexpr std::array<Route, 10> kRoutes{{{"/api/v1/ports", answer_ports},
                                         {"/api/v1/congestion", answer_congestion},
                                         {"/api/v1/bursts", answer_bursts},
                                         {"/api/v1/topology", answer_topology},
                                         {"/api/v1/search", answer_search},
                                         {"/api/v1/path", answer_path},
                                         {"/api/v1/cables", answer_cables},
                                         {"/api/v1/events", answer_events},
                                         {"/api/v1/job", answer_job},
                                         {"/api/v1/check", answer_check}}};

std::string_view state_name(const health::CollectorStatus& status) {
  if (status.runs == 0) {
    return "pending";
  }
  if (!status.failure.empty()) {
    return "failing";
  }
  return status.fresh ? "ok" : "stale";
}

void write_collectors(JsonWriter& json, const View& view) {
  json.key("collectors").object([&] {
    for (const health::CollectorStatus& status : view.collectors) {
      json.key(status.name).object([&] {
        json.field("state", state_name(status));
        json.field("age_seconds", status.age ? std::optional(to_seconds(*status.age)) : std::nullopt);
        json.field("error", status.failure);
      });
    }
  });
}

http::HttpResponse json_response(int status, std::shared_ptr<const View> view, Answer answer) {
  const auto stream = [view = std::move(view), answer = std::move(answer)](const metrics::Sink& sink) {
    JsonWriter json(sink);
    json.object([&] {
      json.field("timestamp_seconds", to_seconds(view->wall_time.time_since_epoch()));
      json.field("fabric_name", view->fabric_name);
      write_origin(json, view->origin);
      answer(json);
      write_collectors(json, *view);
    });
    return json.finish();
  };
  return {.status = status,
          .content_type = "application/json",
          .headers = {{"Cache-Control", "no-store"}, {"Vary", "Accept-Encoding"}},
          .stream = stream};
}

bool has_parameter(const http::HttpRequest& request, const std::string& name, const std::string& value) {
  return std::count(request.query.begin(), request.query.end(), std::pair(name, value)) > 0;
}

Answer refusal(std::string reason) {
  return [reason = std::move(reason)](JsonWriter& json) { json.field("error", reason); };
}

http::HttpResponse cable_csv_response(const std::shared_ptr<const View>& view, CableList list) {
  return {.content_type = "text/csv; charset=utf-8",
          .headers = {{"Cache-Control", "no-store"},
                      {"Vary", "Accept-Encoding"},
                      {"Content-Disposition", "attachment; filename=\"cables.csv\""}},
          .stream = [view, list = std::move(list)](const metrics::Sink& sink) {
            return write_cable_csv(list, view->origin, sink);
          }};
}

http::HttpResponse plain_response(View view, const http::HttpRequest& request) {
  const auto held = std::make_shared<const View>(std::move(view));
  const auto* route = std::find_if(kRoutes.begin(), kRoutes.end(),
                                   [&](const Route& known) { return known.path == request.path; });
  if (route == kRoutes.end()) {
    return json_response(404, held,
                         refusal("no such route; there are /api/v1/ports, congestion, bursts, topology, "
                                 "search, path, cables, events, job and check"));
  }
  try {
    if (route->answer == answer_cables && has_parameter(request, "format", "csv")) {
      return cable_csv_response(held, CableList(*held, request.query));
    }
    return json_response(200, held, route->answer(*held, request.query));
  } catch (const Unavailable& error) {
    return json_response(503, held, refusal(error.what()));
  } catch (const Error& error) {
    return json_response(400, held, refusal(error.what()));
  }
}

}  // namespace

bool asks_for_local_ports(const http::HttpRequest& request) {
  return has_parameter(request, "scope", "local");
}

http::HttpResponse respond(health::FabricState state, const http::HttpRequest& request) {
  http::HttpResponse response = plain_response(View(std::move(state)), request);
  if (http::accepts_gzip(request.accept_encoding)) {
    response.headers.emplace_back("Content-Encoding", "gzip");
    response.stream = [plain = std::move(response.stream)](const metrics::Sink& sink) {
      metrics::GzipWriter gzip(sink);
      const auto add = [&](std::string_view piece) {
        return gzip.add(metrics::deflate_text([&](const metrics::Sink& text) { text(piece); }));
      };
      return plain(add) && gzip.finish();
    };
  }
  return response;
}

}  // namespace ibscope::api
