#include <gtest/gtest.h>

#include "exporter/http/config.h"
#include "exporter/http/web_security.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope::http {
namespace {

// Of "secret".
const std::string kSecretHash = "$2b$04$nXyKb7ZwW2liEmGeqYY2Z.xLeTB.Q5oEfXH9KQbbJkNcE9TWoplia";
const std::string kOneUser = "basic_auth_users:\n  alice: " + kSecretHash + "\n";
constexpr std::string_view kAliceHeader = "Basic YWxpY2U6c2VjcmV0";

Config config_from(const std::string& text) {
  return parse_config(text, "etc/web.yml");
}

std::string with_tls(const std::string& more) {
  return "tls_server_config:\n  cert_file: a.crt\n  key_file: /b.key\n  " + more + "\n";
}

TEST(WebConfig, TakesRelativePathsFromTheFilesDirectory) {
  const TlsConfig tls = config_from(with_tls("client_ca_file: ''")).tls.value();
  EXPECT_EQ(tls.certificate.path, "etc/a.crt");
  EXPECT_EQ(tls.key.path, "/b.key");
  EXPECT_FALSE(tls.client_ca);
}

TEST(WebConfig, EmptySectionsAskForNothing) {
  for (const char* text : {"", "# soon\n", "---\n", "tls_server_config:\nbasic_auth_users: {}\n"}) {
    const Config config = config_from(text);
    EXPECT_TRUE(!config.tls && config.users.empty()) << text;
  }
}

TEST(WebConfig, ReadsAnyLineEnding) {
  for (const char* end : {"\r\n", "\r"}) {
    const std::string text =
        std::string("# users") + end + "basic_auth_users:" + end + "  a: " + kSecretHash + end;
    EXPECT_EQ(config_from(text).users, (Users{{"a", kSecretHash}}));
  }
}

TEST(WebConfig, SaysWhatIsWrongAndWhere) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"rate_limit: {burst: 1}", "etc/web.yml:1: rate_limit: ibscope does not support this key"},
      {with_tls("ocsp: true"), "web.yml:4: ocsp: ibscope does not support"},
      {with_tls("key_file: c"), "web.yml:4: key_file: given twice"},
      {with_tls("cert: text"), "either cert or cert_file"},
      {with_tls("client_ca_file: [a]"), "client_ca_file: expected text"},
      {with_tls("min_version:"), "min_version: has no value"},
      {with_tls("min_version:\u00a0TLS11"), "min_version: TLS11 is not supported"},
      {with_tls("min_version: \uff34LS13"), "characters outside ASCII"},
      {"```yaml\nbasic_auth_users:\n```\n", "1: this line is a Markdown code fence"},
      {with_tls("client_ca_file: a"), "needs a client_auth_type"},
      {with_tls("client_auth_type: RequireAndVerifyClientCert"), "needs client_ca_file"},
      {with_tls("client_auth_type: Always"), "Always is not supported; expected one of NoClientCert"},
      {with_tls("client_allowed_sans: [a]"), "needs client_auth_type: RequireAndVerifyClientCert"},
      {with_tls("client_allowed_sans: []"), "no client in"},
      {with_tls("client_allowed_sans: a"), "expected a list"},
      {with_tls("min_version: TLS10"), "min_version: TLS10 is not supported"},
      {with_tls("min_version: TLS13\n  max_version: TLS12"), "above max_version"},
      {with_tls("cipher_suites: [TLS_ECDHE_RSA_WITH_NULL_SHA]"), "TLS_ECDHE_RSA_WITH_NULL_SHA is not"},
      {with_tls("cipher_suites: [TLS_AES_128_GCM_SHA256]"), "no suite for TLS 1.2"},
      {with_tls("curve_preferences: [CurveP1]"), "CurveP1 is not"},
      {with_tls("prefer_server_cipher_suites: 2"), "expected true or false"},
      {"tls_server_config: {min_version: TLS13}", "needs cert_file"},
      {"tls_server_config: {cert_file: a}", "needs key_file"},
      {"tls_server_config: true", "expected lines"},
      {"http_server_config: {http2: true}", "http2: ibscope does not speak"},
      {"http_server_config: {headers: {Server: x}}", "Server: ibscope does not support"},
      {"http_server_config: {headers: {X-Frame-Options: allow}}", "allow is not"},
      {R"(http_server_config: {headers: {X-XSS-Protection: "a\r\nb: c"}})", "one line"},
      {kOneUser + kOneUser, "web.yml:3: basic_auth_users: given twice"},
      {"basic_auth_users: {alice: }", "alice: expected a bcrypt hash"},
      {"  http_server_config: {}\n" + kOneUser, "web.yml:2: a second YAML document"},
      {"a: [", "not valid YAML"},
      {",", "web.yml:1"},
      {std::string(5000, '['), "not valid YAML"}};
  for (const auto& bad : cases) {
    EXPECT_ERROR(config_from(bad.first), bad.second) << bad.first.substr(0, 200);
  }
}

TEST(WebConfig, QuotesNoSecret) {
  for (const std::string& text : std::vector<std::string>{
           "basic_auth_users: {alice: hunter2}", "basic_auth_users: {alice:hunter2}",
           "basic_auth_users: hunter2", "$2y$10$hunter2: x", "basic_auth_users: {alice: *hunter2}",
           "tls_server_config: {cert_file: a, key_file: '-----BEGIN hunter2'}"}) {
    EXPECT_ERROR(config_from(text), "web.yml:1") << text;
    EXPECT_FALSE(test::fails_saying([&] { config_from(text); }, "hunter2")) << text;
  }
}

TEST(WebSecurity, KeepsItsUsersWhenTheNewFileIsBad) {
  const test::TempDir dir;
  WebSecurity gate(dir.write("web.yml", "\xEF\xBB\xBF" + kOneUser));
  for (const auto& bad : NamedValues{{"", "has no users"},
                                     {"basic_auth_users:\n#  alice: x\n", "has no users"},
                                     {"http_server_config: {}", "has no users"},
                                     {"a: b", "a: ibscope"},
                                     {with_tls(""), "TLS on takes a restart"}}) {
    dir.write("web.yml", bad.first);
    EXPECT_ERROR(gate.reload(), bad.second);
    EXPECT_EQ(gate.refusal("").value().status, 401);
    EXPECT_FALSE(gate.refusal(kAliceHeader));
  }
  dir.write("web.yml", "basic_auth_users: {bob: " + kSecretHash + "}");
  gate.reload();
  EXPECT_EQ(gate.refusal(kAliceHeader).value().status, 401);
  dir.write("web.yml", "basic_auth_users: {}");
  gate.reload();
  EXPECT_FALSE(gate.refusal(""));
}

}  // namespace
}  // namespace ibscope::http
