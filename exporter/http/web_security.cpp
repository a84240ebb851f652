#include "exporter/http/web_security.h"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include "support/error.h"
#include "support/file.h"
#include "support/log.h"

namespace ibscope::http {

WebSecurity::WebSecurity(std::string path) : path_(std::move(path)) {
  if (!path_.empty()) {
    // OpenSSL must not clean up at exit, because threads may still be in a handshake then.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  }
  reload();
  if (!path_.empty() && !rules_.get()->tls && rules_.get()->users.empty()) {
    log::warn("{} asks for neither TLS nor passwords", path_);
  }
}

void WebSecurity::reload() {
  constexpr size_t kLargestFileBytes = 1 << 20;
  const Config config =
      path_.empty() ? Config() : parse_config(read_text_file(path_, kLargestFileBytes), path_);
  if (const std::shared_ptr<const Rules> old = rules_.get()) {
    if (config.tls.has_value() != (old->tls != nullptr)) {
      throw Error(fmt::format("{}: turning TLS {} takes a restart", path_, config.tls ? "on" : "off"));
    }
    // A missing key never turns authentication off: the file may be half written, or its last user revoked.
    if (!old->users.empty() && !config.users_are_stated) {
      throw Error(
          fmt::format("{}: has no users now; to ask for no password, write 'basic_auth_users: {{}}'", path_));
    }
    if (old->requires_client_certificate && config.tls && !config.tls->client_auth_is_stated) {
      throw Error(fmt::format(
          "{}: has no client_auth_type now; to ask for no certificate, give it as NoClientCert", path_));
    }
  }
  rules_.set(std::make_shared<const Rules>(
      Rules{config.tls ? std::make_shared<const TlsSettings>(*config.tls) : nullptr, config.headers,
            config.users, config.tls && config.tls->requires_client_certificate}));
}

std::optional<HttpResponse> WebSecurity::refusal(std::string_view authorization) {
  using Verdict = PasswordChecker::Verdict;
  const std::shared_ptr<const Rules> rules = rules_.get();
  if (rules->users.empty()) {
    return std::nullopt;
  }
  const std::optional<Credentials> credentials = parse_basic_authorization(authorization);
  const Verdict verdict = credentials ? passwords_.check(*credentials, rules->users) : Verdict::kWrong;
  if (verdict == Verdict::kRight) {
    return std::nullopt;
  }
  if (verdict == Verdict::kTooManyGuesses) {
    return HttpResponse{
        .status = 429, .headers = {{"Retry-After", "1"}}, .body = "Too many passwords are being tried.\n"};
  }
  return HttpResponse{.status = 401,
                      .headers = {{"WWW-Authenticate", R"(Basic realm="ibscope", charset="UTF-8")"}},
                      .body = "A user name and its password are needed.\n"};
}

std::string WebSecurity::describe() const {
  const std::shared_ptr<const Rules> rules = rules_.get();
  return fmt::format("TLS is {}{}, basic auth is {}", rules->tls ? "on" : "off",
                     rules->requires_client_certificate ? " and needs a client certificate" : "",
                     rules->users.empty() ? "off" : "on");
}

}  // namespace ibscope::http
