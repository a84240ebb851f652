#pragma once

#include "exporter/exporter.h"
#include "exporter/http.h"

namespace ibscope {

HttpResponse serve_metrics(Exporter& exporter, const HttpRequest& request);

}  // namespace ibscope
