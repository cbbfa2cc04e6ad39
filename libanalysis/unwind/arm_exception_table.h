// arm_exception_table.h: unwind rules from 32-bit ARM's .ARM.exidx.
#pragma once

#include "binary/elf_file.h"
#include "unwind/unwind_rule.h"

namespace proflens {

// The rule in the body of the function: the table says nothing of prologues and epilogues. Empty if there is none.
// Throws an Error if the entry is damaged.
[[nodiscard]] std::optional<UnwindRule> arm_exception_rule(const ElfFile& file, Address address);

}  // namespace proflens
