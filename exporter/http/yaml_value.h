#pragma once

#include <yaml-cpp/node/node.h>

#include <string>
#include <string_view>
#include <vector>

namespace ibscope::http {

// A value in a YAML file that holds secrets, read strictly. Each failure is an Error with the file, the line
// and the key, and never the value.
class YamlValue {
 public:
  // Parses the file's text, which must hold a single YAML document.
  static YamlValue parse(const std::string& text, const std::string& path);

  const std::string& key() const { return key_; }
  // Returns the value's place for messages, such as "web.yml:3: cert_file".
  std::string place() const;
  [[noreturn]] void refuse(std::string_view problem) const;

  bool is_null() const;
  std::string text() const;
  bool boolean() const;
  std::vector<YamlValue> items() const;
  // Returns the members of a map, or none for a null. Refuses a key that is given twice.
  std::vector<YamlValue> members() const;

 private:
  YamlValue(const YAML::Node& node, std::string path, int line, std::string key);

  YAML::Node node_;
  std::string path_;
  int line_;
  std::string key_;
};

// Whether the text is safe to quote in a message: a short word cannot be a misplaced private key or hash.
bool is_plain_word(std::string_view text);

}  // namespace ibscope::http
