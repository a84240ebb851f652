#include "exporter/http/metrics_route.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace ibscope::http {
namespace {

// Applies collect[] or exclude[] to the enabled collectors. Throws Error for a bad query.
std::vector<std::string> select_collectors(std::vector<std::string> enabled, const NamedValues& query) {
  std::vector<std::string> wanted;
  std::vector<std::string> unwanted;
  for (const auto& [parameter, name] : query) {
    if (parameter == "exclude[]") {
      unwanted.push_back(name);
    } else if (parameter == "collect[]") {
      if (std::count(enabled.begin(), enabled.end(), name) == 0) {
        throw Error(fmt::format("No collector '{}' is on. These are: {}.", printable(name),
                                fmt::join(enabled, ", ")));
      }
      wanted.push_back(name);
    }
  }
  if (!wanted.empty() && !unwanted.empty()) {
    throw Error("collect[] and exclude[] cannot be used together.");
  }
  std::erase_if(enabled, [&](const std::string& name) {
    return wanted.empty() ? std::count(unwanted.begin(), unwanted.end(), name) > 0
                          : std::count(wanted.begin(), wanted.end(), name) == 0;
  });
  return enabled;
}

// Throws Error if `shard` is malformed or given twice.
metrics::Shard select_shard(const NamedValues& query) {
  std::optional<metrics::Shard> shard;
  for (const auto& [parameter, text] : query) {
    if (parameter == "shard") {
      if (shard) {
        throw Error("shard can be given only once.");
      }
      shard = metrics::parse_shard(text);
    }
  }
  return shard.value_or(metrics::Shard());
}

}  // namespace

HttpResponse serve_metrics(runtime::Exporter& exporter, const HttpRequest& request) {
  std::vector<std::string> collectors;
  metrics::Shard shard;
  try {
    shard = select_shard(request.query);
    collectors = select_collectors(exporter.collector_names(), request.query);
  } catch (const Error& error) {
    return {.status = 400, .body = fmt::format("{}\n", error.what())};
  }
  HttpResponse response{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                        .headers = {{"Vary", "Accept-Encoding"}}};
  const bool gzip = accepts_gzip(request.accept_encoding);
  if (gzip) {
    response.headers.emplace_back("Content-Encoding", "gzip");
  }
  response.stream = [parts = exporter.scrape(collectors), gzip, shard](const metrics::Sink& sink) {
    return gzip ? metrics::write_gzip(parts, sink, shard) : metrics::write_text(parts, sink, shard);
  };
  return response;
}

}  // namespace ibscope::http
