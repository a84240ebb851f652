#include "fabric/analysis/host_rule.h"

#include <fmt/core.h>

#include <array>

#include "support/error.h"
#include "support/text.h"

namespace ibscope {

HostRule::HostRule(const std::string& pattern) {
  if (const int code = regcomp(&pattern_, pattern.c_str(), REG_EXTENDED); code != 0) {
    std::array<char, 128> reason{};
    regerror(code, &pattern_, reason.data(), reason.size());
    throw Error(fmt::format("'{}' is not a POSIX extended regular expression: {}", printable(pattern),
                            reason.data()));
  }
}

HostRule::~HostRule() {
  regfree(&pattern_);
}

std::string HostRule::host_of(const Node& node) const {
  if (node.kind != NodeKind::kAdapter) {
    return {};
  }
  const std::string host = host_in(node.description);
  return host.empty() ? host_in(node.name) : host;
}

std::string HostRule::host_in(const std::string& text) const {
  std::array<regmatch_t, 2> matches{};
  if (is_factory_description(text) ||
      regexec(&pattern_, text.c_str(), matches.size(), matches.data(), 0) != 0) {
    return {};
  }
  const regmatch_t& host = matches.at(pattern_.re_nsub > 0 ? 1 : 0);
  // A match is by bytes, so it may end inside a character.
  return host.rm_so < 0 ? "" : printable(text.substr(host.rm_so, host.rm_eo - host.rm_so));
}

}  // namespace ibscope
