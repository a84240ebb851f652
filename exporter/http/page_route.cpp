#include "exporter/http/page_route.h"

#include <algorithm>
#include <array>

#include "exporter/runtime/version.h"

namespace ibscope::http {
namespace {

struct PageFile {
  std::string_view name;
  std::string_view content;
};

constexpr std::array kPageFiles{
#include "page_files.inc"
};

constexpr std::string_view kPageFolder = "/page/";
constexpr std::string_view kPageIndex = "index.html";
constexpr std::string_view kVersionMark = "{{version}}";

// With no Trusted Types policy allowed, a script cannot turn text into markup even by mistake.
constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const char* media_type_of(std::string_view name) {
  if (name.ends_with(".js")) {
    return "text/javascript; charset=utf-8";
  }
  if (name.ends_with(".css")) {
    return "text/css; charset=utf-8";
  }
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

std::optional<HttpResponse> serve_page_file(std::string_view name) {
  const auto* file = std::find_if(kPageFiles.begin(), kPageFiles.end(),
                                  [&](const PageFile& known) { return known.name == name; });
  if (file == kPageFiles.end()) {
    return std::nullopt;
  }
  // no-cache keeps a browser from mixing the files of two versions.
  return HttpResponse{.content_type = media_type_of(name),
                      .headers = {{"Content-Security-Policy", kContentSecurityPolicy},
                                  {"Referrer-Policy", "no-referrer"},
                                  {"Cache-Control", "no-cache"}},
                      .body = std::string(file->content)};
}

}  // namespace

std::optional<HttpResponse> serve_page(std::string_view path) {
  if (path == "/") {
    HttpResponse index = serve_page_file(kPageIndex).value_or(HttpResponse());
    index.body.replace(index.body.find(kVersionMark), kVersionMark.size(), runtime::version());
    return index;
  }
  // The index's relative links work only from /.
  if (path.starts_with(kPageFolder) && !path.ends_with(kPageIndex)) {
    return serve_page_file(path.substr(kPageFolder.size()));
  }
  return std::nullopt;
}

}  // namespace ibscope::http
