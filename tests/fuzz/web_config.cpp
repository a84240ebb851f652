#include <cstdlib>

#include "exporter/http/config.h"
#include "support/error.h"

// The text as a web configuration, and as an Authorization header.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  const std::string text(reinterpret_cast<const char*>(data), size);
  if (const std::optional<http::Credentials> credentials = http::parse_basic_authorization(text)) {
    if ((credentials->user + credentials->password).find('\0') != std::string::npos) {
      std::abort();
    }
  }
  try {
    for (const auto& [name, value] : http::parse_config(text, "web.yml").headers) {
      if ((name + value).find_first_of("\r\n") != std::string::npos) {
        std::abort();
      }
    }
  } catch (const Error& error) {
    // Every bcrypt hash has one.
    if (std::string_view(error.what()).find('$') != std::string_view::npos) {
      std::abort();
    }
  }
  return 0;
}
