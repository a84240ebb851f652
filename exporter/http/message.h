#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "metrics/text_writer.h"

namespace ibscope::http {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method = "GET";
  std::string path;
  NamedValues query = {};  // Decoded.
  std::string accept_encoding = {};
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  NamedValues headers = {};
  std::string body = {};
  // If set, this function writes the body, and `body` is ignored. It returns false if the sink stopped it.
  std::function<bool(const metrics::Sink&)> stream = {};
};

NamedValues parse_query(std::string_view query);
bool accepts_gzip(std::string_view accept_encoding);

enum class Ipv6 { kAvailable, kNotOnHost, kNotInLibrary };

// Converts "host:port", ":port" or "[v6]:port" to CivetWeb's form. Throws Error.
std::string to_civetweb_address(std::string_view address, Ipv6 support);

}  // namespace ibscope::http
