#include "exporter/routes.h"

#include <fmt/format.h>

#include "exporter/metrics_route.h"
#include "exporter/version.h"

namespace ibscope {
namespace {

constexpr std::string_view kLandingPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>ibscope</title>
<h1>ibscope {}</h1>
<p>A Prometheus exporter for InfiniBand fabrics.</p>
<ul>
<li><a href="metrics">Metrics</a></li>
<li>JSON: <a href="api/v1/ports?sort=hot&amp;limit=20">ports</a>, <a href="api/v1/congestion">congestion</a>,
<a href="api/v1/topology">topology</a>, <a href="api/v1/check">check</a></li>
<li><a href="-/healthy">Health</a></li>
<li><a href="-/ready">Readiness</a></li>
</ul>
</html>
)";

}  // namespace

HttpResponse route(Exporter& exporter, const HttpRequest& request) {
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
    return {.body = "Healthy.\n"};
  }
  if (request.path == "/-/ready") {
    return exporter.is_ready()
               ? HttpResponse{.body = "Ready.\n"}
               : HttpResponse{.status = 503, .body = "The first walk and sweep are under way.\n"};
  }
  if (request.path == "/") {
    return {.content_type = "text/html; charset=utf-8",
            .headers = {{"Content-Security-Policy", "default-src 'none'"}},
            .body = fmt::format(kLandingPage, version())};
  }
  return {.status = 404, .body = "Not found. The metrics are at /metrics.\n"};
}

}  // namespace ibscope
