// arm_frame_code.h: the rule in a 32-bit ARM prologue or epilogue, read from the instructions.
#pragma once

#include "binary/binary.h"
#include "unwind/unwind_rule.h"

namespace proflens {

// `in_body` is the rule of the exception table, and is the answer unless the code shows that it does not hold yet, or
// no longer.
[[nodiscard]] UnwindRule arm_rule_outside_body(const ElfFile& file, const Symbol& function, Address address,
                                               const UnwindRule& in_body);

}  // namespace proflens
