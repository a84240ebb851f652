#include "exporter/http/routes.h"

#include "exporter/http/metrics_route.h"
#include "exporter/http/page_route.h"

namespace ibscope::http {

HttpResponse route(runtime::Exporter& exporter, const HttpRequest& request) {
  if (request.method != "GET" && request.method != "HEAD") {
    return {.status = 405, .headers = {{"Allow", "GET, HEAD"}}, .body = "Only GET and HEAD are served.\n"};
  }
  if (request.path == "/metrics") {
    return serve_metrics(exporter, request);
  }
  if (request.path.starts_with("/api/")) {
    return exporter.answer(request);
  }
  if (request.path == "/-/healthy") {
    return exporter.can_serve()
               ? HttpResponse{.body = "Healthy.\n"}
               : HttpResponse{.status = 503, .body = "The scheduler is stuck. Restart ibscope.\n"};
  }
  if (request.path == "/-/ready") {
    return exporter.is_ready()
               ? HttpResponse{.body = "Ready.\n"}
               : HttpResponse{.status = 503, .body = "The first walk and sweep are under way.\n"};
  }
  if (std::optional<HttpResponse> page = serve_page(request.path)) {
    return std::move(*page);
  }
  return {.status = 404, .body = "Not found. The metrics are at /metrics.\n"};
}

}  // namespace ibscope::http
