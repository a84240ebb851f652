#include "fabric/formats/key_file.h"

#include <fmt/core.h>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace ibscope {

Key load_m_key(const std::string& path) {
  constexpr size_t kMaxBytes = 4096;
  return parse_m_key(read_text_file(path, kMaxBytes), path);
}

Key parse_m_key(std::string_view text, std::string_view file_name) {
  std::optional<uint64_t> key;
  size_t line_number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++line_number;
    const std::string_view content = trim(line.substr(0, line.find('#')));
    if (content.empty()) {
      continue;
    }
    // Digits alone could be read in two bases, and a wrong key raises traps all over the fabric.
    const bool first_key = !key && (content.starts_with("0x") || content.starts_with("0X"));
    key = first_key ? parse_decimal_or_hex(content) : std::nullopt;
    if (!key) {
      throw Error(fmt::format("{}:{}: expected just one M_Key, as 0x and up to 16 hex digits", file_name,
                              line_number));
    }
  }
  if (!key) {
    throw Error(fmt::format("{}: holds no M_Key; write it as 0x and up to 16 hex digits", file_name));
  }
  return Key(*key);
}

}  // namespace ibscope
