#pragma once

#include "exporter/http/tls.h"
#include "support/latest.h"

namespace ibscope::http {

// Decides which clients are let in, by the last valid contents of --web.config.file.
class WebSecurity {
 public:
  // With an empty path, every client is let in. Throws Error for a bad file.
  explicit WebSecurity(std::string path);

  // Reads the file again. Throws Error for a bad file, and then keeps the old rules.
  void reload();

  // Returns null for plain HTTP. A reload never turns TLS on or off.
  std::shared_ptr<const TlsSettings> tls() const { return rules_.get()->tls; }
  NamedValues headers() const { return rules_.get()->headers; }
  // Returns the error response for a request with this Authorization header, or nothing if it is let in.
  std::optional<HttpResponse> refusal(std::string_view authorization);

  // Says whether TLS and basic auth are on, for the log.
  std::string describe() const;

 private:
  struct Rules {
    std::shared_ptr<const TlsSettings> tls;
    NamedValues headers;
    Users users;
    bool requires_client_certificate = false;
  };

  const std::string path_;
  Latest<Rules> rules_;
  PasswordChecker passwords_;
};

}  // namespace ibscope::http
