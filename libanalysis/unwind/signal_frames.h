// signal_frames.h: rules for the code that a signal handler returns to, from the layout of the kernel's frame.
#pragma once

#include "binary/elf_file.h"
#include "unwind/unwind_rule.h"

namespace proflens {

// musl and static i386 programs have no rule there, and that of AArch64's vdso skips the interrupted function.
// `address` is that of the code, or the byte before it.
[[nodiscard]] std::optional<UnwindRule> signal_frame_rule(const ElfFile& file, Address address);

}  // namespace proflens
