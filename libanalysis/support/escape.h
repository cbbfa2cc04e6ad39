// escape.h: keeps names and paths from a profile as plain text in each kind of output.
#pragma once

#include <string>
#include <string_view>

namespace proflens {

// Valid UTF-8 on one line: control characters become \xNN, and bytes that are not UTF-8 become U+FFFD.
// For the terminal, the viewer and line-based formats.
[[nodiscard]] std::string printable(std::string_view text);
// A JSON string with its quotes. It is also safe inside an HTML <script> element.
[[nodiscard]] std::string json_string(std::string_view text);
// For element content and quoted attributes of XML and HTML.
[[nodiscard]] std::string xml_text(std::string_view text);
// Quoted where needed. Text that a spreadsheet would run as a formula gets a leading apostrophe.
[[nodiscard]] std::string csv_field(std::string_view text);
// One word of a shell command, quoted where needed.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace proflens
