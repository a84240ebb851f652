#pragma once

#include <openssl/types.h>

#include <functional>
#include <memory>

#include "exporter/http/config.h"

namespace ibscope::http {

// Frees any of OpenSSL's objects that are held here.
struct OpenSslDeleter {
  void operator()(BIO* bio) const;
  void operator()(EVP_PKEY* key) const;
  void operator()(SSL* ssl) const;
  void operator()(SSL_CTX* context) const;
  void operator()(X509* certificate) const;
  void operator()(X509_STORE* store) const;
};

template <typename T>
using Owned = std::unique_ptr<T, OpenSslDeleter>;

// What a TlsConfig asks for, with its certificates and key loaded.
class TlsSettings {
 public:
  // Throws Error, which quotes no key.
  explicit TlsSettings(TlsConfig config);

  // Configures a connection before its handshake. This object must outlive the handshake.
  bool apply_to(SSL* ssl) const;

 private:
  bool apply_client_rules_to(SSL* ssl) const;
  static int verify_client(int chain_is_good, X509_STORE_CTX* store);

  const TlsConfig config_;
  std::vector<Owned<X509>> chain_;
  Owned<EVP_PKEY> key_;
  std::vector<Owned<X509>> client_authorities_;
  Owned<X509_STORE> trusted_;
};

// An OpenSSL context that has no settings of its own, and fetches the current ones for each connection. No
// session is ever resumed, so no client stays authorised by settings that a reload has replaced.
class TlsListener {
 public:
  // Returns the settings for a new connection. Called on that connection's thread before anything is read.
  using Greeter = std::function<std::shared_ptr<const TlsSettings>(int socket)>;

  explicit TlsListener(Greeter greet);
  TlsListener(const TlsListener&) = delete;
  TlsListener& operator=(const TlsListener&) = delete;

  SSL_CTX* context() const { return context_.get(); }

 private:
  Greeter greet_;
  Owned<SSL_CTX> context_;
};

}  // namespace ibscope::http
