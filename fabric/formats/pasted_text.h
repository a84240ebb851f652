#pragma once

#include <optional>
#include <string>
#include <string_view>

// What terminals, loggers, web pages and archivers do to a text on its way into a file.
namespace ibscope {

// Removes colour and other escape sequences and invisible characters, and turns no-break spaces and
// autocorrected quotes and dashes back into plain ones. Returns nothing if the line is plain already.
std::optional<std::string> restore_pasted_line(std::string_view line);

// Throws an Error that says what the file is, if it is compressed, an archive or a document.
void require_plain_text(std::string_view text, std::string_view file_name);

}  // namespace ibscope
