#include "exporter/http/tls.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/file.h"

namespace ibscope::http {
namespace {

constexpr size_t kLargestPemBytes = 4 << 20;
constexpr const char* kUsualCiphers = "ECDHE+AESGCM:ECDHE+CHACHA20";

// The settings of the connection that this thread serves. The pointer keeps them alive across a reload.
thread_local std::shared_ptr<const TlsSettings> settings_of_handshake;

int settings_index() {
  static const int index = SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, nullptr);
  return index;
}

[[noreturn]] void refuse_pem(const Pem& pem, std::string_view problem) {
  ERR_clear_error();
  throw Error(fmt::format("{}: {}{}", pem.place, pem.path.empty() ? "" : pem.path + ": ", problem));
}

Owned<BIO> open_pem(const Pem& pem) {
  std::string text;
  try {
    text = pem.path.empty() ? pem.text : read_text_file(pem.path, kLargestPemBytes);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", pem.place, error.what()));
  }
  Owned<BIO> bio(BIO_new(BIO_s_mem()));
  BIO_set_mem_eof_return(bio.get(), 0);
  BIO_write(bio.get(), text.data(), static_cast<int>(text.size()));
  ERR_clear_error();
  return bio;
}

// Gives no passphrase. Without this callback, OpenSSL would ask for one on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) {
  return -1;
}

std::vector<Owned<X509>> read_certificates(const Pem& pem) {
  const Owned<BIO> bio = open_pem(pem);
  std::vector<Owned<X509>> certificates;
  while (X509* certificate = PEM_read_bio_X509(bio.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(certificate);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    refuse_pem(pem, fmt::format("certificate {} is damaged", certificates.size() + 1));
  }
  if (certificates.empty()) {
    refuse_pem(pem, "holds no certificate in PEM form");
  }
  ERR_clear_error();
  return certificates;
}

Owned<EVP_PKEY> read_key(const Pem& pem) {
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(open_pem(pem).get(), nullptr, no_passphrase, nullptr));
  if (!key) {
    refuse_pem(pem, "holds no private key in PEM form, or one that needs a passphrase");
  }
  return key;
}

// Returns a subject alternative name as text, or "" for a kind that client_allowed_sans cannot list.
std::string text_of(const GENERAL_NAME* name) {
  int type = 0;
  const auto* value = static_cast<const ASN1_STRING*>(GENERAL_NAME_get0_value(name, &type));
  if (type == GEN_DNS || type == GEN_EMAIL || type == GEN_URI) {
    return {reinterpret_cast<const char*>(value->data), static_cast<size_t>(value->length)};
  }
  std::array<char, INET6_ADDRSTRLEN> address{};
  if (type == GEN_IPADD && (value->length == 4 || value->length == 16)) {
    inet_ntop(value->length == 4 ? AF_INET : AF_INET6, value->data, address.data(), address.size());
  }
  return address.data();
}

bool has_one_of(const X509* certificate, const std::vector<std::string>& allowed) {
  auto* names =
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr));
  bool found = false;
  for (int index = 0; index < sk_GENERAL_NAME_num(names) && !found; ++index) {
    const std::string name = text_of(sk_GENERAL_NAME_value(names, index));
    found = !name.empty() && std::find(allowed.begin(), allowed.end(), name) != allowed.end();
  }
  GENERAL_NAMES_free(names);
  return found;
}

Owned<SSL_CTX> new_server_context() {
  Owned<SSL_CTX> context(SSL_CTX_new(TLS_server_method()));
  if (!context) {
    throw Error("OpenSSL cannot set up TLS");
  }
  return context;
}

}  // namespace

void OpenSslDeleter::operator()(BIO* bio) const {
  BIO_free(bio);
}
void OpenSslDeleter::operator()(EVP_PKEY* key) const {
  EVP_PKEY_free(key);
}
void OpenSslDeleter::operator()(SSL* ssl) const {
  SSL_free(ssl);
}
void OpenSslDeleter::operator()(SSL_CTX* context) const {
  SSL_CTX_free(context);
}
void OpenSslDeleter::operator()(X509* certificate) const {
  X509_free(certificate);
}
void OpenSslDeleter::operator()(X509_STORE* store) const {
  X509_STORE_free(store);
}

TlsSettings::TlsSettings(TlsConfig config)
    : config_(std::move(config)),
      chain_(read_certificates(config_.certificate)),
      key_(read_key(config_.key)),
      trusted_(X509_STORE_new()) {
  if (X509_check_private_key(chain_.front().get(), key_.get()) != 1) {
    refuse_pem(config_.key, "is not the key of the first certificate");
  }
  if (config_.client_ca) {
    client_authorities_ = read_certificates(*config_.client_ca);
  }
  for (const Owned<X509>& authority : client_authorities_) {
    X509_STORE_add_cert(trusted_.get(), authority.get());
  }
  // Every listed authority is trusted, even if it is not a root.
  X509_STORE_set_flags(trusted_.get(), X509_V_FLAG_PARTIAL_CHAIN);

  if (const Owned<SSL> trial(SSL_new(new_server_context().get())); !trial || !apply_to(trial.get())) {
    const char* reason = ERR_reason_error_string(ERR_peek_last_error());
    refuse_pem(config_.certificate, fmt::format("OpenSSL refuses it with these settings: {}",
                                                reason != nullptr ? reason : "no reason given"));
  }
}

bool TlsSettings::apply_to(SSL* ssl) const {
  if (config_.prefer_server_ciphers) {
    SSL_set_options(ssl, SSL_OP_CIPHER_SERVER_PREFERENCE);
  }
  return SSL_set_min_proto_version(ssl, config_.min_version) == 1 &&
         SSL_set_max_proto_version(ssl, config_.max_version) == 1 &&
         SSL_set_cipher_list(ssl, config_.ciphers.empty() ? kUsualCiphers : config_.ciphers.c_str()) == 1 &&
         (config_.curves.empty() || SSL_set1_groups_list(ssl, config_.curves.c_str()) == 1) &&
         apply_client_rules_to(ssl) && SSL_use_certificate(ssl, chain_.front().get()) == 1 &&
         SSL_use_PrivateKey(ssl, key_.get()) == 1 &&
         std::all_of(chain_.begin() + 1, chain_.end(),
                     [&](const Owned<X509>& issuer) { return SSL_add1_chain_cert(ssl, issuer.get()) == 1; });
}

bool TlsSettings::apply_client_rules_to(SSL* ssl) const {
  if (!config_.asks_for_client_certificate) {
    return true;
  }
  const int if_absent = config_.requires_client_certificate ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
  SSL_set_verify(ssl, SSL_VERIFY_PEER | if_absent, verify_client);
  return SSL_set_ex_data(ssl, settings_index(), const_cast<TlsSettings*>(this)) == 1 &&
         SSL_set1_verify_cert_store(ssl, trusted_.get()) == 1 &&
         std::all_of(
             client_authorities_.begin(), client_authorities_.end(),
             [&](const Owned<X509>& authority) { return SSL_add_client_CA(ssl, authority.get()) == 1; });
}

int TlsSettings::verify_client(int chain_is_good, X509_STORE_CTX* store) {
  const auto* ssl =
      static_cast<SSL*>(X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
  const TlsConfig& config = static_cast<const TlsSettings*>(SSL_get_ex_data(ssl, settings_index()))->config_;
  if (!config.verifies_client_certificate) {
    return 1;
  }
  if (chain_is_good == 1 && !config.allowed_client_names.empty() &&
      !has_one_of(X509_STORE_CTX_get0_cert(store), config.allowed_client_names)) {
    X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
    return 0;
  }
  return chain_is_good;
}

TlsListener::TlsListener(Greeter greet) : greet_(std::move(greet)), context_(new_server_context()) {
  SSL_CTX* context = context_.get();
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_app_data(context, &greet_);
  SSL_CTX_set_info_callback(context, [](const SSL* ssl, int event, int /*value*/) {
    if (event == SSL_CB_HANDSHAKE_START && SSL_in_before(ssl) == 1) {
      const auto& greeter = *static_cast<Greeter*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
      settings_of_handshake = greeter(SSL_get_fd(ssl));
    }
  });
  const auto on_hello = [](SSL* ssl, int* /*alert*/, void* /*data*/) {
    // A client that is asked to try another curve sends a second ClientHello, when the settings are already
    // applied.
    const bool ready = SSL_get_certificate(ssl) != nullptr ||
                       (settings_of_handshake && settings_of_handshake->apply_to(ssl));
    return ready ? SSL_CLIENT_HELLO_SUCCESS : SSL_CLIENT_HELLO_ERROR;
  };
  SSL_CTX_set_client_hello_cb(context, on_hello, nullptr);
}

}  // namespace ibscope::http
