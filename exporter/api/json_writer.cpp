#include "exporter/api/json_writer.h"

#include <fmt/core.h>

#include <cmath>

#include "support/text.h"

namespace ibscope::api {
namespace {

constexpr size_t kJsonPieceBytes = 65536;

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  put("\"");
  out_.append(name).append("\":");
  comma_due_ = false;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  if (text.empty()) {
    value(std::nullopt);
    return;
  }
  put("\"");
  // Printable text is valid UTF-8 without control characters, so only quotes and backslashes need escaping.
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') {
      out_ += '\\';
    }
    out_ += c;
  }
  out_ += '"';
}

void JsonWriter::value(double number) {
  if (std::isfinite(number)) {
    put(std::abs(number) >= 1e6 ? fmt::format("{:.0f}", number) : fmt::format("{:.6g}", number));
  } else {
    value(std::nullopt);
  }
}

bool JsonWriter::finish() {
  out_ += '\n';
  flush();
  return wanted_;
}

void JsonWriter::put(std::string_view token) {
  if (comma_due_) {
    out_ += ',';
  }
  out_ += token;
  comma_due_ = true;
}

void JsonWriter::open(char bracket) {
  put({&bracket, 1});
  comma_due_ = false;
}

void JsonWriter::close(char bracket) {
  out_ += bracket;
  comma_due_ = true;
  if (out_.size() >= kJsonPieceBytes) {
    flush();
  }
}

void JsonWriter::flush() {
  wanted_ = wanted_ && sink_(out_);
  out_.clear();
}

}  // namespace ibscope::api
