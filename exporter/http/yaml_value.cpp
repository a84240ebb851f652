#include "exporter/http/yaml_value.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "fabric/formats/pasted_text.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope::http {
namespace {

struct DocumentFinder final : YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override { line = mark.line + 1; }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  int line = 0;
};

// YAML::Load ignores all that follows the first document, which a slip in indentation can end. YAML::LoadAll
// is no remedy, because it never returns from some bad texts.
void require_one_document(const std::string& text, const std::string& path) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  if (DocumentFinder finder; parser.HandleNextDocument(finder) && parser.HandleNextDocument(finder)) {
    throw Error(
        fmt::format("{}:{}: a second YAML document starts here; check the indentation", path, finder.line));
  }
}

}  // namespace

bool is_plain_word(std::string_view text) {
  return !text.empty() && text.size() <= 48 && std::all_of(text.begin(), text.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '@' || c == '<';
  });
}

YamlValue::YamlValue(const YAML::Node& node, std::string path, int line, std::string key)
    : node_(node), path_(std::move(path)), line_(line), key_(std::move(key)) {}

YamlValue YamlValue::parse(const std::string& text, const std::string& path) {
  // Line ends are normalised, because yaml-cpp does not end a line, or a comment, at a lone CR.
  require_plain_text(text, path);
  std::string lines;
  size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (line.starts_with("```")) {
      throw Error(fmt::format("{}:{}: this line is a Markdown code fence; remove it", path, number));
    }
    lines.append(restore_pasted_line(line).value_or(std::string(line))) += '\n';
  }
  if (lines.find('\0') != std::string::npos) {
    throw Error(fmt::format("{}: not a text file; save it as UTF-8", path));
  }
  try {
    require_one_document(lines, path);
    return {YAML::Load(lines), path, 1, ""};
  } catch (const YAML::Exception& error) {
    // The exception's message is not passed on, because it can quote the file's secrets.
    throw Error(fmt::format("{}:{}: not valid YAML; check quotes, and indent with spaces", path,
                            std::max(1, error.mark.line + 1)));
  }
}

std::string YamlValue::place() const {
  return fmt::format("{}:{}{}", path_, line_, is_plain_word(key_) ? ": " + key_ : "");
}

void YamlValue::refuse(std::string_view problem) const {
  throw Error(fmt::format("{}: {}", place(), problem));
}

bool YamlValue::is_null() const {
  return node_.IsNull();
}

std::string YamlValue::text() const {
  if (!node_.IsScalar() || node_.Scalar().find('\0') != std::string::npos) {
    refuse(node_.IsNull() ? "has no value" : "expected text");
  }
  return node_.Scalar();
}

bool YamlValue::boolean() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(node_, value)) {
    refuse("expected true or false");
  }
  return value;
}

std::vector<YamlValue> YamlValue::items() const {
  if (!node_.IsSequence()) {
    refuse("expected a list");
  }
  std::vector<YamlValue> items;
  for (const YAML::Node& item : node_) {
    items.push_back({item, path_, item.Mark().line + 1, key_});
  }
  return items;
}

std::vector<YamlValue> YamlValue::members() const {
  if (!node_.IsMap() && !node_.IsNull()) {
    refuse("expected lines of the form 'key: value'");
  }
  std::vector<YamlValue> members;
  std::set<std::string> keys;
  for (const auto& pair : node_) {
    const int line = pair.first.Mark().line + 1;
    members.push_back({pair.second, path_, line, YamlValue(pair.first, path_, line, key_).text()});
    if (!keys.insert(members.back().key_).second) {
      members.back().refuse("given twice");
    }
  }
  return members;
}

}  // namespace ibscope::http
