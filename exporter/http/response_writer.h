#pragma once

#include "exporter/http/message.h"

namespace ibscope::http {

struct Framing {
  bool with_body = true;
  bool may_chunk = true;  // HTTP/1.0 cannot.
};

// Sends the response in writes of at most 128 kB, none of them small but the last. False if `send` stopped
// it.
bool write_response(const HttpResponse& response, std::string_view status_text, Framing framing,
                    const metrics::Sink& send);

}  // namespace ibscope::http
