#pragma once

#include "exporter/http/connections.h"
#include "exporter/http/web_security.h"
#include "exporter/http/workers.h"

struct mg_callbacks;
struct mg_connection;
struct mg_context;

namespace ibscope::http {

// The HTTP server: CivetWeb with one request handler, and no access to files.
class Server {
 public:
  struct Handlers {
    std::function<HttpResponse(const HttpRequest&)> respond;
    std::function<void(Drop)> count_drop;
  };

  // Throws Error if it cannot listen, or if `security` asks for TLS and this build has none.
  Server(const std::vector<std::string>& addresses, const Limits& limits, WebSecurity& security,
         Handlers handlers);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Can take two seconds, while CivetWeb stops its threads.
  ~Server();

  // Returns the listening addresses, with the ports that were really bound.
  const std::vector<std::string>& addresses() const { return addresses_; }

  // Answers 503 from now on, and waits up to `patience` for responses under way.
  void drain(Duration patience) { connections_.drain(patience); }

 private:
  static mg_callbacks callbacks();
  void listen(const std::string& ports);
  void open(int socket);
  void close();
  int serve(mg_connection* connection);
  HttpResponse respond_to(const mg_connection* connection);
  void report(Drop drop) const;

  const Limits limits_;
  WebSecurity& security_;
  const Handlers handlers_;
  Connections connections_;
  std::optional<Workers> workers_;  // Absent with the system's library, which starts all its threads at once.
  std::optional<TlsListener> tls_;
  mg_context* context_ = nullptr;
  std::vector<std::string> addresses_;

  std::once_flag complained_;
  std::string first_complaint_;
};

// Adds to the message of a failure to start a thread the flag that helps, if this build has one.
std::string explain_lack_of_threads(std::string_view failure);

}  // namespace ibscope::http
