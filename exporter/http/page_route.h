#pragma once

#include <optional>
#include <string_view>

#include "exporter/http/message.h"

namespace ibscope::http {

// Serves the page at /, or one of its files under /page/. Returns nothing for any other path.
std::optional<HttpResponse> serve_page(std::string_view path);

}  // namespace ibscope::http
