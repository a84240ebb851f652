#pragma once

#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace ibscope::http {

using Users = std::map<std::string, std::string, std::less<>>;  // The bcrypt hash of each.

struct Credentials {
  std::string user;
  std::string password;
};

// From the value of an Authorization header.
std::optional<Credentials> parse_basic_authorization(std::string_view header);

bool is_bcrypt_hash(std::string_view text);
bool bcrypt_matches(const std::string& password, const std::string& hash);

// Checks passwords one at a time, and remembers the results. A password that was right once never waits.
class PasswordChecker {
 public:
  enum class Verdict { kRight, kWrong, kTooManyGuesses };
  using Comparison = bool (*)(const std::string& password, const std::string& hash);

  static constexpr size_t kMostPending = 8;
  static constexpr size_t kMostRemembered = 256;

  explicit PasswordChecker(Comparison compare = bcrypt_matches);

  // `users` is not empty.
  Verdict check(const Credentials& credentials, const Users& users);

 private:
  std::string digest_of(const Credentials& credentials, const std::string& hash) const;

  const Comparison compare_;
  std::string salt_;
  std::mutex comparing_;

  std::mutex mutex_;
  // By digest. The wrong are kept apart, so that guesses push no right one out.
  std::set<std::string> right_;
  std::set<std::string> wrong_;
  std::map<std::string, std::shared_future<bool>> pending_;
};

}  // namespace ibscope::http
