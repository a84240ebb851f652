#include "exporter/http/response_writer.h"

#include <fmt/core.h>

namespace ibscope::http {
namespace {

// The size of one full TLS record.
constexpr size_t kSmallestWriteBytes = 16 << 10;
// Writes are capped because each one that completes shows the watchdog that the client is still reading.
constexpr size_t kLargestWriteBytes = 128 << 10;

// Joins small pieces into larger writes. Of a large piece, it copies only enough to fill the pending write.
class Batcher {
 public:
  explicit Batcher(const metrics::Sink& send) : send_(send) {}

  bool add(std::string_view bytes) {
    while (pending_.size() + bytes.size() >= kSmallestWriteBytes) {
      const std::string_view front =
          bytes.substr(0, pending_.empty() ? kLargestWriteBytes : kSmallestWriteBytes - pending_.size());
      bytes.remove_prefix(front.size());
      if (!send_(pending_.empty() ? front : pending_.append(front))) {
        return false;
      }
      pending_.clear();
    }
    pending_ += bytes;
    return true;
  }

  bool finish() { return pending_.empty() || send_(pending_); }

 private:
  const metrics::Sink& send_;
  std::string pending_;
};

bool add_body(Batcher& out, const HttpResponse& response, bool chunked) {
  if (!response.stream) {
    return out.add(response.body);
  }
  if (!chunked) {
    return response.stream([&](std::string_view piece) { return out.add(piece); });
  }
  const auto add_chunk = [&](std::string_view piece) {
    return out.add(fmt::format("{:x}\r\n", piece.size())) && out.add(piece) && out.add("\r\n");
  };
  // An empty chunk ends the body.
  return response.stream([&](std::string_view piece) { return piece.empty() || add_chunk(piece); }) &&
         add_chunk("");
}

}  // namespace

bool write_response(const HttpResponse& response, std::string_view status_text, Framing framing,
                    const metrics::Sink& send) {
  // Chunks let the client tell a whole scrape from one that was cut off.
  const bool chunked = response.stream && framing.may_chunk;
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n",
      response.status, status_text, response.content_type);
  for (const auto& [name, value] : response.headers) {
    head += fmt::format("{}: {}\r\n", name, value);
  }
  if (chunked) {
    head += "Transfer-Encoding: chunked\r\n";
  } else if (!response.stream) {
    head += fmt::format("Content-Length: {}\r\n", response.body.size());
  }
  Batcher out(send);
  return out.add(head + "\r\n") && (!framing.with_body || add_body(out, response, chunked)) && out.finish();
}

}  // namespace ibscope::http
