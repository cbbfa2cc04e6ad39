// sampled_registers.h: from perf's numbering of registers to DWARF's.
#pragma once

#include "readers/perf/sample_record.h"
#include "unwind/registers.h"

namespace proflens::perf {

// A 64-bit kernel also runs 32-bit programs.
[[nodiscard]] Architecture user_architecture(Architecture kernel, bool is_32_bit);

// `values` has one word for each bit of `mask`.
[[nodiscard]] Registers sampled_registers(Words values, std::uint64_t mask, Architecture kernel, Architecture user);

}  // namespace proflens::perf
