#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "metrics/text_writer.h"

namespace ibscope::api {

// Streams JSON to a sink in pieces, so that an answer takes the same memory on a fabric of any size.
class JsonWriter {
 public:
  explicit JsonWriter(const metrics::Sink& sink) : sink_(sink) {}

  JsonWriter& key(std::string_view name);

  // Accepts any bytes, and makes them printable. Empty text is written as null.
  void value(std::string_view text);
  // Writes six significant digits, or a whole number from a million on. NaN and infinity are written as null.
  void value(double number);
  void value(std::nullopt_t /*unknown*/) { put("null"); }
  void value(std::integral auto number) {
    if constexpr (std::same_as<decltype(number), bool>) {
      put(number ? "true" : "false");
    } else {
      put(std::to_string(number));
    }
  }
  template <typename T>
  void value(const std::optional<T>& known) {
    known ? value(*known) : value(std::nullopt);
  }

  void field(std::string_view name, const auto& content) { key(name).value(content); }

  void object(const auto& write_fields) {
    open('{');
    write_fields();
    close('}');
  }

  // Stops early once the sink has refused a piece, as when the client has gone.
  void array(const auto& items, const auto& write_item) {
    open('[');
    for (auto item = items.begin(); item != items.end() && wanted_; ++item) {
      write_item(*item);
    }
    close(']');
  }
  void array(const auto& values) {
    array(values, [this](const auto& item) { this->value(item); });
  }

  // Ends the line and flushes the buffer. Returns false if the sink stopped the writing.
  bool finish();

 private:
  void put(std::string_view token);
  void open(char bracket);
  void close(char bracket);
  void flush();

  const metrics::Sink& sink_;
  std::string out_;
  bool comma_due_ = false;
  bool wanted_ = true;
};

}  // namespace ibscope::api
