#pragma once

#include <string>
#include <string_view>

#include "fabric/mad/keys.h"

// The file of --fabric.mkey-file. Both functions throw Error, which never quotes the text.
namespace ibscope {

Key load_m_key(const std::string& path);
Key parse_m_key(std::string_view text, std::string_view file_name);

}  // namespace ibscope
