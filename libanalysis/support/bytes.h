// bytes.h: views of raw bytes, and unaligned loads in either byte order.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace proflens {

using Bytes = std::span<const std::uint8_t>;

[[nodiscard]] inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[nodiscard]] inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

// The text before the first NUL, or all of it.
[[nodiscard]] inline std::string_view text_before_nul(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  return text.substr(0, text.find('\0'));
}

// Unchecked: the caller has made sure that sizeof(Integer) bytes are there.
template <class Integer>
[[nodiscard]] inline Integer load(const std::uint8_t* at, std::endian order) {
  Integer value;
  std::memcpy(&value, at, sizeof value);
  if (order == std::endian::native) [[likely]]
    return value;
  return static_cast<Integer>(__builtin_bswap64(static_cast<std::uint64_t>(value)) >> (64 - 8 * sizeof value));
}

// Lower-case hexadecimal, as build-ids are written.
[[nodiscard]] std::string to_hex(Bytes bytes);

}  // namespace proflens
