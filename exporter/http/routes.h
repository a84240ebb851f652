#pragma once

#include "exporter/http/message.h"
#include "exporter/runtime/exporter.h"

namespace ibscope {

HttpResponse route(Exporter& exporter, const HttpRequest& request);

}  // namespace ibscope
