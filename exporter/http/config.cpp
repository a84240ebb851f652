#include "exporter/http/config.h"

#include <fmt/format.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>

#include "exporter/http/yaml_value.h"
#include "support/text.h"

namespace ibscope::http {
namespace {

template <typename Meaning>
using Choices = std::initializer_list<std::pair<std::string_view, Meaning>>;

[[noreturn]] void refuse_word(const YamlValue& value, std::string_view expected) {
  const std::string word = value.text();
  const bool ascii = std::all_of(word.begin(), word.end(), [](unsigned char c) { return c < 0x80; });
  const char* unquoted = ascii ? "this value" : "this value, which has characters outside ASCII,";
  value.refuse(
      fmt::format("{} is not supported; expected {}", is_plain_word(word) ? word : unquoted, expected));
}

[[noreturn]] void refuse_key(const YamlValue& value) {
  value.refuse("ibscope does not support this key here");
}

template <typename Meaning>
Meaning choose(const YamlValue& value, Choices<Meaning> choices) {
  std::vector<std::string_view> words;
  for (const auto& [word, meaning] : choices) {
    if (word == value.text()) {
      return meaning;
    }
    words.push_back(word);
  }
  refuse_word(value, fmt::format("one of {}", fmt::join(words, ", ")));
}

int tls_version(const YamlValue& value) {
  return choose<int>(value, {{"TLS12", TLS1_2_VERSION}, {"TLS13", TLS1_3_VERSION}});
}

void add_to_list(std::string& list, std::string_view name) {
  if ((':' + list + ':').find(fmt::format(":{}:", name)) == std::string::npos) {
    list.append(list.empty() ? "" : ":").append(name);
  }
}

class TlsSection {
 public:
  explicit TlsSection(const std::string& path) : directory_(path.substr(0, path.rfind('/') + 1)) {}

  std::optional<TlsConfig> read(const YamlValue& section) {
    const std::vector<YamlValue> members = section.members();
    if (members.empty()) {
      return std::nullopt;
    }
    for (const YamlValue& value : members) {
      if (!read_pem(value)) {
        read_setting(value);
      }
    }
    if (!certificate_ || !key_) {
      section.refuse(certificate_ ? "needs key_file or key" : "needs cert_file or cert");
    }
    tls_.certificate = *certificate_;
    tls_.key = *key_;
    if (const std::string_view problem = contradiction(); !problem.empty()) {
      section.refuse(problem);
    }
    return tls_;
  }

 private:
  // Reads cert, key or client_ca, or its _file form. Returns false for any other YAML key.
  bool read_pem(const YamlValue& value) {
    const bool in_file = value.key().ends_with("_file");
    const std::string name = value.key().substr(0, in_file ? value.key().rfind('_') : std::string::npos);
    if (name != "cert" && name != "key" && name != "client_ca") {
      return false;
    }
    std::optional<Pem>& pem = name == "cert" ? certificate_ : name == "key" ? key_ : tls_.client_ca;
    const std::string text = value.text();
    // An empty value counts as absent, since configuration templates leave unused keys empty.
    if (text.empty()) {
      return true;
    }
    if (pem) {
      value.refuse(fmt::format("give either {0} or {0}_file", name));
    }
    if (in_file && (text.find('\n') != std::string::npos || text.find("-----") != std::string::npos)) {
      value.refuse(fmt::format("expected a path; the PEM text itself goes under {}", name));
    }
    const std::string path = text.starts_with('/') ? text : directory_ + text;
    pem = Pem{.place = value.place(), .path = in_file ? path : "", .text = in_file ? "" : text};
    return true;
  }

  void read_setting(const YamlValue& value) {
    const std::string& key = value.key();
    if (key == "client_auth_type") {
      tls_.client_auth_is_stated = true;
      read_client_auth_type(value);
    } else if (key == "client_allowed_sans") {
      for (const YamlValue& name : value.items()) {
        tls_.allowed_client_names.push_back(name.text());
      }
      if (tls_.allowed_client_names.empty()) {
        value.refuse("an empty list would let no client in");
      }
    } else if (key == "min_version") {
      tls_.min_version = tls_version(value);
    } else if (key == "max_version") {
      tls_.max_version = tls_version(value);
    } else if (key == "cipher_suites") {
      read_ciphers(value.items());
    } else if (key == "prefer_server_cipher_suites") {
      tls_.prefer_server_ciphers = value.boolean();
    } else if (key == "curve_preferences") {
      for (const YamlValue& curve : value.items()) {
        add_to_list(tls_.curves, choose<const char*>(curve, {{"X25519", "X25519"},
                                                             {"CurveP256", "P-256"},
                                                             {"CurveP384", "P-384"},
                                                             {"CurveP521", "P-521"}}));
      }
    } else {
      refuse_key(value);
    }
  }

  void read_client_auth_type(const YamlValue& value) {
    if (value.text().empty()) {
      return;
    }
    const auto [asks, needs, verifies] =
        choose<std::array<bool, 3>>(value, {{"NoClientCert", {false, false, false}},
                                            {"RequestClientCert", {true, false, false}},
                                            {"RequireAnyClientCert", {true, true, false}},
                                            {"RequireClientCert", {true, true, false}},
                                            {"VerifyClientCertIfGiven", {true, false, true}},
                                            {"RequireAndVerifyClientCert", {true, true, true}}});
    tls_.asks_for_client_certificate = asks;
    tls_.requires_client_certificate = needs;
    tls_.verifies_client_certificate = verifies;
  }

  void read_ciphers(const std::vector<YamlValue>& suites) {
    for (const YamlValue& suite : suites) {
      const std::string name = suite.text();
      const std::string_view openssl_name = OPENSSL_cipher_name(name.c_str());
      // Only TLS 1.3 suites have the same name in OpenSSL and the standard. As in the toolkit, they are
      // always on.
      const bool tls13 = openssl_name == name;
      const bool sound = (name.starts_with("TLS_ECDHE_") || name.starts_with("TLS_RSA_WITH_")) &&
                         (name.find("SA_WITH_AES_") != std::string::npos ||
                          name.find("SA_WITH_CHACHA20_") != std::string::npos);
      if (openssl_name == "(NONE)" || !(tls13 || sound)) {
        refuse_word(suite, "a suite with AES or ChaCha20, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256");
      }
      if (!tls13) {
        add_to_list(tls_.ciphers, openssl_name);
      }
    }
    no_cipher_for_tls12_ = !suites.empty() && tls_.ciphers.empty();
  }

  // Describes the first conflict between the settings, or returns "" if there is none.
  std::string_view contradiction() const {
    if (tls_.min_version > tls_.max_version) {
      return "min_version is above max_version";
    }
    if (no_cipher_for_tls12_ && tls_.min_version < TLS1_3_VERSION) {
      return "cipher_suites has no suite for TLS 1.2; set min_version: TLS13";
    }
    if (tls_.client_ca && !tls_.asks_for_client_certificate) {
      return "a client CA needs a client_auth_type, such as RequireAndVerifyClientCert";
    }
    if (tls_.verifies_client_certificate && !tls_.client_ca) {
      return "this client_auth_type needs client_ca_file or client_ca";
    }
    if (!tls_.allowed_client_names.empty() &&
        !(tls_.requires_client_certificate && tls_.verifies_client_certificate)) {
      return "client_allowed_sans needs client_auth_type: RequireAndVerifyClientCert";
    }
    return {};
  }

  const std::string directory_;
  TlsConfig tls_{.min_version = TLS1_2_VERSION, .max_version = TLS1_3_VERSION};
  std::optional<Pem> certificate_;
  std::optional<Pem> key_;
  bool no_cipher_for_tls12_ = false;
};

void read_header(const YamlValue& header, NamedValues& headers) {
  const std::string& name = header.key();
  if (name == "X-Content-Type-Options") {
    // Every response has this header already, so the value is only validated.
    choose<bool>(header, {{"nosniff", true}});
  } else if (name == "X-Frame-Options") {
    headers.emplace_back(name, choose<const char*>(header, {{"deny", "deny"}, {"sameorigin", "sameorigin"}}));
  } else if (name == "Content-Security-Policy" || name == "Strict-Transport-Security" ||
             name == "X-XSS-Protection") {
    const std::string value(trim(header.text()));
    if (value != printable(value)) {
      header.refuse("expected one line of printable text");
    }
    headers.emplace_back(name, value);
  } else {
    refuse_key(header);
  }
}

NamedValues read_http_section(const YamlValue& section) {
  NamedValues headers;
  for (const YamlValue& value : section.members()) {
    if (value.key() == "headers") {
      for (const YamlValue& header : value.members()) {
        read_header(header, headers);
      }
    } else if (value.key() != "http2") {
      refuse_key(value);
    } else if (value.boolean()) {
      value.refuse("ibscope does not speak HTTP/2; set this to false or leave it out");
    }
  }
  return headers;
}

Users read_users(const YamlValue& section) {
  Users users;
  for (const YamlValue& user : section.members()) {
    if (user.key().empty() || user.key().find(':') != std::string::npos) {
      user.refuse("expected 'USER: HASH', with no colon in USER");
    }
    if (user.is_null() || !is_bcrypt_hash(user.text())) {
      user.refuse("expected a bcrypt hash, as from htpasswd -nBC 10 USER");
    }
    users.emplace(user.key(), user.text());
  }
  return users;
}

}  // namespace

Config parse_config(const std::string& text, const std::string& path) {
  const YamlValue document = YamlValue::parse(text, path);
  Config config;
  for (const YamlValue& section : document.members()) {
    if (section.key() == "tls_server_config") {
      config.tls = TlsSection(path).read(section);
    } else if (section.key() == "http_server_config") {
      config.headers = read_http_section(section);
    } else if (section.key() == "basic_auth_users") {
      config.users = read_users(section);
      config.users_are_stated = !section.is_null();
    } else {
      refuse_key(section);
    }
  }
  return config;
}

}  // namespace ibscope::http
