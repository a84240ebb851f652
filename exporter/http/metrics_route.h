#pragma once

#include "exporter/http/message.h"
#include "exporter/runtime/exporter.h"

namespace ibscope {

HttpResponse serve_metrics(Exporter& exporter, const HttpRequest& request);

}  // namespace ibscope
