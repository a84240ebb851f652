#pragma once

#include "exporter/http/message.h"

namespace ibscope::http {

struct Framing {
  bool with_body = true;
  bool may_chunk = true;  // False for HTTP/1.0, which has no chunked encoding.
};

// Sends the response in writes of 16 to 128 kB; only the last may be smaller. Returns false if `send` fails.
bool write_response(const HttpResponse& response, std::string_view status_text, Framing framing,
                    const metrics::Sink& send);

}  // namespace ibscope::http
