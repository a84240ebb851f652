#include "exporter/http/basic_auth.h"

#include <crypt.h>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <openssl/sha.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "support/error.h"
#include "support/text.h"

namespace ibscope::http {
namespace {

bool is_alphanumeric_or(std::string_view text, std::string_view others) {
  return std::all_of(text.begin(), text.end(), [&](unsigned char c) {
    return std::isalnum(c) != 0 || others.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

unsigned char* bytes_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

std::optional<std::string> decode_base64(std::string encoded) {
  const size_t digits = encoded.find_last_not_of('=') + 1;
  const size_t padding = encoded.size() - digits;
  if (digits == 0 || padding > 2 || encoded.size() % 4 != 0 ||
      !is_alphanumeric_or({encoded.data(), digits}, "+/")) {
    return std::nullopt;
  }
  std::string decoded(encoded.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(bytes_of(decoded), bytes_of(encoded), static_cast<int>(encoded.size())) < 0) {
    return std::nullopt;
  }
  decoded.resize(decoded.size() - padding);
  return decoded;
}

}  // namespace

std::optional<Credentials> parse_basic_authorization(std::string_view header) {
  constexpr std::string_view kScheme = "Basic ";
  if (header.size() < kScheme.size() || strncasecmp(header.data(), kScheme.data(), kScheme.size()) != 0) {
    return std::nullopt;
  }
  const std::string pair = decode_base64(std::string(trim(header.substr(kScheme.size())))).value_or("");
  const size_t colon = pair.find(':');
  // crypt() would ignore what follows a NUL.
  if (colon == std::string::npos || pair.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  return Credentials{pair.substr(0, colon), pair.substr(colon + 1)};
}

bool is_bcrypt_hash(std::string_view text) {
  if (text.size() != 60 ||
      !(text.starts_with("$2a$") || text.starts_with("$2b$") || text.starts_with("$2y$"))) {
    return false;
  }
  const uint64_t cost = parse_unsigned(text.substr(4, 2)).value_or(0);
  return cost >= 4 && cost <= 31 && text[6] == '$' && is_alphanumeric_or(text.substr(7), "./");
}

bool bcrypt_matches(const std::string& password, const std::string& hash) {
  const auto workspace = std::make_unique<crypt_data>();
  const char* result = crypt_rn(password.c_str(), hash.c_str(), workspace.get(), sizeof(crypt_data));
  return result != nullptr && std::string_view(result).size() == hash.size() &&
         CRYPTO_memcmp(result, hash.data(), hash.size()) == 0;
}

PasswordChecker::PasswordChecker(Comparison compare) : compare_(compare), salt_(32, '\0') {
  if (getentropy(salt_.data(), salt_.size()) != 0) {
    throw Error(fmt::format("cannot get random bytes: {}", errno_text(errno)));
  }
}

// The digest covers the stored hash, so a cached result survives a reload only if that hash is unchanged.
std::string PasswordChecker::digest_of(const Credentials& credentials, const std::string& hash) const {
  std::string text = fmt::format("{}{}:{}:{}", salt_, hash, credentials.user, credentials.password);
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  if (SHA256(bytes_of(text), text.size(), bytes_of(digest)) == nullptr) {
    throw Error("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

PasswordChecker::Verdict PasswordChecker::check(const Credentials& credentials, const Users& users) {
  const auto user = users.find(credentials.user);
  const bool known = user != users.end();
  // An unknown user costs a comparison too, so that timing does not reveal which users exist.
  const std::string& hash = (known ? user : users.begin())->second;
  const std::string digest = digest_of(credentials, hash);
  // A cached match says only that the password fits the hash. The user may have been removed since.
  const auto verdict = [known](bool matches) { return known && matches ? Verdict::kRight : Verdict::kWrong; };

  std::unique_lock lock(mutex_);
  if (right_.contains(digest) || wrong_.contains(digest)) {
    return verdict(right_.contains(digest));
  }
  if (!pending_.contains(digest) && pending_.size() >= kMostPending) {
    return Verdict::kTooManyGuesses;
  }
  const auto compare = [this, password = credentials.password, hash] {
    const std::lock_guard one_at_a_time(comparing_);
    return compare_(password, hash);
  };
  // Requests with the same credentials share one comparison, which the first to wait for it runs.
  const std::shared_future<bool> comparison =
      pending_.try_emplace(digest, std::async(std::launch::deferred, compare)).first->second;
  lock.unlock();
  comparison.wait();
  lock.lock();
  pending_.erase(digest);
  const bool matches = comparison.get();
  std::set<std::string>& remembered = matches ? right_ : wrong_;
  if (remembered.size() >= kMostRemembered) {
    remembered.erase(remembered.begin());
  }
  remembered.insert(digest);
  return verdict(matches);
}

}  // namespace ibscope::http
