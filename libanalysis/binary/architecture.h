// architecture.h: the instruction sets whose code proflens can decode and unwind.
#pragma once

#include <cstdint>

namespace proflens {

enum class Architecture : std::uint8_t { other, x86_64, x86, aarch64, arm, powerpc, powerpc64 };

}  // namespace proflens
