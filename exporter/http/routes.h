#pragma once

#include "exporter/http/message.h"
#include "exporter/runtime/exporter.h"

namespace ibscope::http {

HttpResponse route(runtime::Exporter& exporter, const HttpRequest& request);

}  // namespace ibscope::http
