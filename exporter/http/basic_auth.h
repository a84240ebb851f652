#pragma once

#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace ibscope::http {

using Users = std::map<std::string, std::string, std::less<>>;  // Each user's bcrypt hash, by name.

struct Credentials {
  std::string user;
  std::string password;
};

// Parses the value of an Authorization header. Returns nothing unless it is well-formed basic auth.
std::optional<Credentials> parse_basic_authorization(std::string_view header);

bool is_bcrypt_hash(std::string_view text);
bool bcrypt_matches(const std::string& password, const std::string& hash);

// Runs one bcrypt comparison at a time, and caches the results, so that a password already found right does
// not wait behind guesses.
class PasswordChecker {
 public:
  enum class Verdict { kRight, kWrong, kTooManyGuesses };
  using Comparison = bool (*)(const std::string& password, const std::string& hash);

  static constexpr size_t kMostPending = 8;
  static constexpr size_t kMostRemembered = 256;

  explicit PasswordChecker(Comparison compare = bcrypt_matches);

  // `users` must not be empty.
  Verdict check(const Credentials& credentials, const Users& users);

 private:
  std::string digest_of(const Credentials& credentials, const std::string& hash) const;

  const Comparison compare_;
  std::string salt_;
  std::mutex comparing_;

  std::mutex mutex_;
  // The cached results, by digest. Wrong passwords have their own set, so that guesses evict no right one.
  std::set<std::string> right_;
  std::set<std::string> wrong_;
  std::map<std::string, std::shared_future<bool>> pending_;
};

}  // namespace ibscope::http
