#include "fabric/formats/line_reader.h"

#include <algorithm>

#include "fabric/formats/pasted_text.h"

namespace ibscope {

LineReader::LineReader(std::string_view text, std::string_view file_name)
    : rest_(text), file_name_(file_name) {
  require_plain_text(text, file_name);
}

bool LineReader::next() {
  while (!rest_.empty()) {
    const size_t left = rest_.size();
    const std::string_view line = take_line(rest_);
    terminated_ = line.size() < left;
    ++number_;
    restored_ = restore_pasted_line(line);
    line_ = trim(restored_ ? *restored_ : line);
    if (!line_.empty() && !line_.starts_with('#')) {
      return true;
    }
  }
  return false;
}

std::optional<size_t> LineReader::next_prefix_end(size_t after) const {
  constexpr size_t kLongestPrefix = 100;
  constexpr size_t kLongestLoggedLine = 1000;
  // Someone who starts a line with one of these marks wants it skipped.
  if (line_.size() > kLongestLoggedLine || line_.starts_with("//") || line_.starts_with(';') ||
      line_.starts_with("--")) {
    return std::nullopt;
  }
  const std::string_view head = line_.substr(0, kLongestPrefix);
  const size_t end = head.find_first_of(" \t]#\"", after);
  if (end == std::string_view::npos || head[end] == '#' || head[end] == '"') {
    return std::nullopt;
  }
  const size_t start = head.find_first_not_of(" \t", end + 1);
  return start == std::string_view::npos ? std::nullopt : std::optional(start);
}

void LineReader::fail_at(size_t number, std::string_view problem) const {
  throw Error(printable(fmt::format("{}:{}: {}", file_name_, std::max<size_t>(number, 1), problem)));
}

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

bool take_prefix(std::string_view& text, std::string_view start) {
  const bool found = text.starts_with(start);
  if (found) {
    text = trim(text.substr(start.size()));
  }
  return found;
}

std::optional<std::string_view> take_enclosed(std::string_view& text, char open, char close) {
  text = trim(text);
  const size_t end = text.starts_with(open) ? text.find(close, 1) : std::string_view::npos;
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view inside = text.substr(1, end - 1);
  text = trim(text.substr(end + 1));
  return inside;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 40;
  return fmt::format("'{}{}'", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace ibscope
