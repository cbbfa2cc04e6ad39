// text.h: small operations on names, paths and numbers in text.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace proflens {

[[nodiscard]] constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

// What follows the last slash.
[[nodiscard]] constexpr std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Empty unless all of `text` is one number that fits.
template <class Integer>
[[nodiscard]] std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* const first = text.data();
  const auto [end, problem] = std::from_chars(first, first + text.size(), value, base);
  if (problem != std::errc() || end != first + text.size()) return std::nullopt;
  return value;
}

}  // namespace proflens
