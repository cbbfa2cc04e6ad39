// input_limits.h: sizes past which input is refused. Each is far above what real profiles need.
#pragma once

#include <cstddef>
#include <cstdint>

namespace proflens::limits {

inline constexpr std::size_t events = 4096;
inline constexpr std::size_t stack_depth = 1'000'000;
inline constexpr std::size_t name_bytes = std::size_t{1} << 20;
// Of all functions together. Many can share one long name in a small file.
inline constexpr std::size_t all_name_bytes = std::size_t{512} << 20;
// A larger perf map or jitdump counts as missing.
inline constexpr std::uint64_t jit_file_bytes = std::uint64_t{4} << 30;
// Rows in each of the function, location and stack tables.
inline constexpr std::size_t table_rows = std::size_t{1} << 28;
// Compressed data may expand to the larger of these two.
inline constexpr std::uint64_t expansion_ratio = 1000;
inline constexpr std::uint64_t expansion_free_bytes = std::uint64_t{256} << 20;

[[nodiscard]] constexpr bool expands_too_far(std::uint64_t compressed, std::uint64_t expanded) {
  return expanded > expansion_free_bytes && expanded / expansion_ratio > compressed;
}

}  // namespace proflens::limits
