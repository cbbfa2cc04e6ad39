// prefetch.h: asks for memory that will soon be read.
#pragma once

#include <cstddef>
#include <cstdint>

namespace proflens {

inline constexpr std::size_t cache_line = 64;

// The place may lie outside any object, so it is computed as a number.
inline void prefetch(const void* base, std::size_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
  // GCC takes a function that only prefetches for one with no effect, and drops the calls of it.
  asm volatile("");
}

}  // namespace proflens
