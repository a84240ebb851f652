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
  // The file's only document.
  static YamlValue parse(const std::string& text, const std::string& path);

  const std::string& key() const { return key_; }
  // Such as "web.yml:3: cert_file".
  std::string place() const;
  [[noreturn]] void refuse(std::string_view problem) const;

  bool is_null() const;
  std::string text() const;
  bool boolean() const;
  std::vector<YamlValue> items() const;
  // None if it is null. No key comes twice.
  std::vector<YamlValue> members() const;

 private:
  YamlValue(const YAML::Node& node, std::string path, int line, std::string key);

  YAML::Node node_;
  std::string path_;
  int line_;
  std::string key_;
};

// Whether the text can be shown: it is a short word, and so no key or hash that has slipped.
bool is_plain_word(std::string_view text);

}  // namespace ibscope::http
