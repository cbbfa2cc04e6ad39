// words.h: takes a line of text apart at its blanks.
#pragma once

#include <string_view>

namespace proflens {

[[nodiscard]] constexpr bool is_blank(char character) { return character == ' ' || character == '\t'; }
[[nodiscard]] constexpr bool is_digit(char character) { return character >= '0' && character <= '9'; }

// Removes the first word from `text`, with the blanks before it. Empty if there is none.
constexpr std::string_view take_word(std::string_view& text) {
  std::size_t start = 0;
  while (start < text.size() && is_blank(text[start])) ++start;
  std::size_t end = start;
  while (end < text.size() && !is_blank(text[end])) ++end;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

}  // namespace proflens
