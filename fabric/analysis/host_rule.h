#pragma once

#include <regex.h>

#include <string>
#include <string_view>

#include "fabric/model/topology.h"

namespace ibscope {

// Finds the name of an adapter's host in its description, or else in its name from the node name map.
class HostRule {
 public:
  // The first word without its domain, as schedulers name hosts.
  static constexpr std::string_view kDefaultPattern = "^[^ .]+";

  // `pattern` is a POSIX extended regular expression. The host is its first group, or else the whole match.
  // Throws Error.
  explicit HostRule(const std::string& pattern);
  HostRule(const HostRule&) = delete;
  HostRule& operator=(const HostRule&) = delete;
  ~HostRule();

  // Returns "" if the node is not an adapter. A factory description gives no host, even if it matches.
  std::string host_of(const Node& node) const;

 private:
  std::string host_in(const std::string& text) const;

  regex_t pattern_{};
};

}  // namespace ibscope
