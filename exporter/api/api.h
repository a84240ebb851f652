#pragma once

#include "exporter/http/message.h"
#include "health/fabric_state.h"

// The routes under /api/, which docs/api.md describes.
namespace ibscope::api {

bool asks_for_local_ports(const http::HttpRequest& request);

http::HttpResponse respond(health::FabricState state, const http::HttpRequest& request);

}  // namespace ibscope::api
