#pragma once

#include "exporter/http/message.h"
#include "exporter/runtime/exporter.h"

namespace ibscope::http {

HttpResponse serve_metrics(runtime::Exporter& exporter, const HttpRequest& request);

}  // namespace ibscope::http
