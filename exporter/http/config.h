#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exporter/http/basic_auth.h"
#include "exporter/http/message.h"

// The file of --web.config.file, in the format of the Prometheus exporter toolkit.
namespace ibscope::http {

// Certificates or a key in PEM form, given inline or by a path.
struct Pem {
  std::string place;  // Such as "web.yml:3: cert_file", for messages.
  std::string path;
  std::string text;
};

struct TlsConfig {
  Pem certificate = {};
  Pem key = {};
  std::optional<Pem> client_ca = {};
  bool client_auth_is_stated = false;
  bool asks_for_client_certificate = false;
  bool requires_client_certificate = false;
  bool verifies_client_certificate = false;
  std::vector<std::string> allowed_client_names = {};  // Empty for any.

  // These are in OpenSSL's terms. An empty list stands for the default.
  int min_version = 0;
  int max_version = 0;
  std::string ciphers = {};
  std::string curves = {};
  bool prefer_server_ciphers = true;
};

struct Config {
  std::optional<TlsConfig> tls;
  NamedValues headers;
  Users users;
  bool users_are_stated = false;  // The file has basic_auth_users, if only as {}.
};

// Opens none of the files that the text names. Throws Error, which quotes no key, hash or password.
Config parse_config(const std::string& text, const std::string& path);

}  // namespace ibscope::http
