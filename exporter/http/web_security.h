#pragma once

#include "exporter/http/tls.h"
#include "support/latest.h"

namespace ibscope::http {

// Who is let in: --web.config.file as it was last read without a fault.
class WebSecurity {
 public:
  // Without a path, anyone is. Throws Error.
  explicit WebSecurity(std::string path);

  // Throws Error, and then changes nothing.
  void reload();

  // Null for plain HTTP. That never changes.
  std::shared_ptr<const TlsSettings> tls() const { return rules_.get()->tls; }
  NamedValues headers() const { return rules_.get()->headers; }
  // The answer to a request with this Authorization header, if it is not let in.
  std::optional<HttpResponse> refusal(std::string_view authorization);

  // For the log.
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
