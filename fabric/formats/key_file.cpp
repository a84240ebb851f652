#include "fabric/formats/key_file.h"

#include <fmt/core.h>

#include "fabric/formats/line_reader.h"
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
  for (LineReader lines(text, file_name); lines.next();) {
    const std::string_view content = trim(lines.line().substr(0, lines.line().find('#')));
    // Digits alone could be read in two bases, and a wrong key raises traps all over the fabric.
    key = !key && has_hex_prefix(content) ? parse_decimal_or_hex(content) : std::nullopt;
    if (!key) {
      lines.fail("expected just one M_Key, as 0x and up to 16 hex digits");
    }
  }
  if (!key) {
    throw Error(fmt::format("{}: holds no M_Key; write it as 0x and up to 16 hex digits", file_name));
  }
  return Key(*key);
}

}  // namespace ibscope
