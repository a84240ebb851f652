#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/text.h"

namespace ibscope {

// Reads a saved file line by line, and throws errors that name the file and the line.
class LineReader {
 public:
  LineReader(std::string_view text, std::string_view file_name) : rest_(text), file_name_(file_name) {}

  // Moves to the next line that is neither blank nor a comment. Lines end in LF, CRLF or CR.
  bool next() {
    while (!rest_.empty()) {
      const size_t end =
          std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; }) -
          rest_.begin();
      line_ = trim(rest_.substr(0, end));
      rest_.remove_prefix(end);
      terminated_ = !rest_.empty();
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
      ++number_;
      if (!line_.empty() && !line_.starts_with('#')) {
        return true;
      }
    }
    return false;
  }

  std::string_view line() const { return line_; }
  size_t number() const { return number_; }
  bool terminated() const { return terminated_; }

  [[noreturn]] void fail(std::string_view problem) const { fail_at(number_, problem); }
  [[noreturn]] void fail_at(size_t number, std::string_view problem) const {
    throw Error(printable(fmt::format("{}:{}: {}", file_name_, std::max<size_t>(number, 1), problem)));
  }

 private:
  std::string_view rest_;
  std::string_view file_name_;
  std::string_view line_;
  size_t number_ = 0;
  bool terminated_ = true;
};

// Removes the first word from `text`, and the spaces around it.
inline std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

// Returns the start of `text` in quotes, for an error message.
inline std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 40;
  return fmt::format("'{}{}'", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace ibscope
