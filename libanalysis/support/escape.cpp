#include "support/escape.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace proflens {
namespace {

std::string valid_utf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

// Terminals also obey U+0080 to U+009F. For those, this moves `at` to the second byte, which is the code point.
bool take_control(const std::string& valid, std::size_t& at) {
  const auto byte = static_cast<unsigned char>(valid[at]);
  if (byte != 0xc2 || static_cast<unsigned char>(valid[at + 1]) >= 0xa0) return byte < 0x20 || byte == 0x7f;
  ++at;
  return true;
}

// An override of the direction would draw the figures after a name backwards. 0 for any other character.
llvm::UTF32 layout_control_at(const std::string& valid, std::size_t at) {
  const auto* start = reinterpret_cast<const llvm::UTF8*>(valid.data());
  const llvm::UTF8* next = start + at;
  llvm::UTF32 code = 0;
  if (*next < 0xc0) return 0;
  llvm::convertUTF8Sequence(&next, start + valid.size(), &code, llvm::strictConversion);
  const bool steers = code == 0x061c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
                      (code >= 0x2066 && code <= 0x2069);
  return steers ? code : 0;
}

std::string quoted(std::string_view text, char quote, std::string_view quote_inside) {
  std::string result(1, quote);
  for (const char character : text) {
    if (character == quote) {
      result += quote_inside;
    } else {
      result += character;
    }
  }
  return result + quote;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char character) { return llvm::isPrint(character); })) return std::string(text);
  const std::string valid = valid_utf8(text);
  std::string result;
  for (std::size_t at = 0; at < valid.size(); ++at) {
    if (take_control(valid, at)) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(valid[at]));
    } else if (const llvm::UTF32 control = layout_control_at(valid, at)) {
      // In this form a regular expression finds the character again.
      result += fmt::format("\\x{{{:04x}}}", control);
      at += llvm::getNumBytesForUTF8(valid[at]) - 1;
    } else {
      result += valid[at];
    }
  }
  return result;
}

std::string json_string(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string result;
  result.reserve(valid.size() + 2);
  result += '"';
  for (std::size_t at = 0; at < valid.size(); ++at) {
    const char character = valid[at];
    const bool affects_script = character == '<' && (valid[at + 1] == '/' || valid[at + 1] == '!');
    if (take_control(valid, at) || affects_script) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned char>(valid[at]));
      continue;
    }
    if (character == '"' || character == '\\') result += '\\';
    result += character;
  }
  result += '"';
  return result;
}

std::string xml_text(std::string_view text) {
  std::string allowed = printable(text);
  // XML forbids U+FFFE and U+FFFF, which one changed byte makes U+FFFD.
  for (std::size_t at = allowed.find("\xef\xbf"); at != std::string::npos; at = allowed.find("\xef\xbf", at + 1)) {
    if (static_cast<unsigned char>(allowed[at + 2]) > 0xbd) allowed[at + 2] = '\xbd';
  }
  std::string result;
  llvm::raw_string_ostream stream(result);
  llvm::printHTMLEscaped(allowed, stream);
  return result;
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  if (field.find_first_of("=+-@") == 0) field.insert(0, "'");
  return field.find_first_of("\",;") == std::string::npos ? field : quoted(field, '"', "\"\"");
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char character) {
    return llvm::isAlnum(character) || llvm::StringRef("+,-./:=@_%").contains(character);
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) ? std::string(text) : quoted(text, '\'', "'\\''");
}

}  // namespace proflens
