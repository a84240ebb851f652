#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/text.h"

namespace ibscope {

// Reads a saved file line by line, and throws errors that name the file and the line.
class LineReader {
 public:
  // Throws Error if the file is not plain text.
  LineReader(std::string_view text, std::string_view file_name);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  // Moves to the next line that is neither blank nor a comment.
  bool next();

  // The line is trimmed, has been through restore_pasted_line(), and is valid until next().
  std::string_view line() const { return line_; }
  size_t number() const { return number_; }
  bool terminated() const { return terminated_; }

  // Offers `read` the line, then what follows each possible prefix, such as a logger's time or pdsh's host
  // name, until it returns true.
  template <typename Read>
  bool read_past_prefix(Read read) const {
    for (std::optional<size_t> start = 0; start; start = next_prefix_end(*start)) {
      if (read(line_.substr(*start))) {
        return true;
      }
    }
    return false;
  }

  [[noreturn]] void fail(std::string_view problem) const { fail_at(number_, problem); }
  [[noreturn]] void fail_at(size_t number, std::string_view problem) const;

 private:
  std::optional<size_t> next_prefix_end(size_t after) const;

  std::string_view rest_;
  std::string_view file_name_;
  std::optional<std::string> restored_;
  std::string_view line_;
  size_t number_ = 0;
  bool terminated_ = true;
};

// Removes the first word from `text`, and the spaces around it.
std::string_view take_word(std::string_view& text);

// Removes `start` from `text` if it is there, and the spaces after it.
bool take_prefix(std::string_view& text, std::string_view start);

// Removes a leading "[...]" or the like from `text`, and gives what was inside.
std::optional<std::string_view> take_enclosed(std::string_view& text, char open, char close);

// Returns the start of `text` in quotes, for an error message.
std::string excerpt(std::string_view text);

}  // namespace ibscope
