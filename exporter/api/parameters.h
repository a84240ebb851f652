#pragma once

#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "exporter/http/message.h"

namespace ibscope::api {

// A request's query. Everything here throws Error with the reason, which the client is told.
class Parameters {
 public:
  // Refuses names that are not `known`, and empty values.
  Parameters(http::NamedValues query, std::initializer_list<std::string_view> known);

  std::vector<std::string> all(std::string_view name) const;
  std::vector<std::string> all_among(std::string_view name, std::span<const std::string_view> choices) const;
  std::set<uint64_t> guids(std::string_view name) const;
  // The rest refuse a parameter that is given twice.
  std::optional<std::string> text(std::string_view name) const;
  std::optional<size_t> number(std::string_view name, size_t maximum = UINT32_MAX) const;
  // The value's place among the choices.
  std::optional<size_t> choice(std::string_view name, std::span<const std::string_view> choices) const;
  bool is_true(std::string_view name) const;

 private:
  http::NamedValues query_;
};

// The text's place among the choices. Throws Error, listing them.
size_t parse_choice(std::string_view text, std::span<const std::string_view> choices);

// Like find, but ASCII letters match in either case.
size_t find_in_any_case(std::string_view text, std::string_view part);

[[noreturn]] void refuse_value(std::string_view name, std::string_view value, std::string_view reason);

}  // namespace ibscope::api
