#pragma once

#include "exporter/api/view.h"
#include "exporter/http/message.h"

// The routes under /api/, which docs/api.md describes.
namespace ibscope::api {

// Whether the answer is about this host's own ports, which are read only on demand.
bool needs_local_ports(const HttpRequest& request, bool watches_fabric);

HttpResponse respond(View view, const HttpRequest& request);

}  // namespace ibscope::api
