#include "exporter/http/message.h"

#include <civetweb.h>
#include <fmt/core.h>
#include <strings.h>

#include "support/error.h"
#include "support/text.h"

namespace ibscope::http {
namespace {

// Takes the text up to the next separator off the front.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string url_decode(std::string_view text) {
  const std::string encoded(text);
  std::string decoded(text.size() + 1, '\0');
  const int length = mg_url_decode(encoded.c_str(), static_cast<int>(encoded.size()), decoded.data(),
                                   static_cast<int>(decoded.size()), 1);
  decoded.resize(static_cast<size_t>(std::max(0, length)));
  return decoded;
}

}  // namespace

NamedValues parse_query(std::string_view query) {
  NamedValues values;
  while (!query.empty()) {
    std::string_view pair = take_until(query, '&');
    std::string name = url_decode(take_until(pair, '='));
    values.emplace_back(std::move(name), url_decode(pair));
  }
  return values;
}

bool accepts_gzip(std::string_view accept_encoding) {
  while (!accept_encoding.empty()) {
    std::string_view offer = take_until(accept_encoding, ',');
    if (strcasecmp(std::string(trim(take_until(offer, ';'))).c_str(), "gzip") == 0) {
      // What is left is a weight such as "q=0.5", and 0 means no.
      return trim(offer).empty() || offer.find_first_of("123456789") != std::string_view::npos;
    }
  }
  return false;
}

std::string to_civetweb_address(std::string_view address, Ipv6 support) {
  const size_t colon = address.rfind(':');
  const std::string_view host = address.substr(0, colon);
  const bool ipv6 = host.starts_with('[') && host.ends_with(']');
  const std::optional<uint64_t> port =
      colon == std::string_view::npos ? std::nullopt : parse_unsigned(address.substr(colon + 1));
  if (!port || *port > UINT16_MAX || host.find_first_of(ipv6 ? ", " : ", :[]+") != std::string_view::npos) {
    throw Error(fmt::format("bad value '{}' for --web.listen-address: expected HOST:PORT or :PORT", address));
  }
  if (ipv6 && support != Ipv6::kAvailable) {
    throw Error(
        fmt::format("cannot listen on {}: {} without IPv6", address,
                    support == Ipv6::kNotOnHost ? "this host runs" : "this CivetWeb library was built"));
  }
  if (host.empty() && support == Ipv6::kAvailable) {
    // "+PORT" makes CivetWeb listen on one socket for both IPv4 and IPv6.
    return fmt::format("+{}", *port);
  }
  return fmt::format("{}:{}", host.empty() ? "0.0.0.0" : host, *port);
}

}  // namespace ibscope::http
