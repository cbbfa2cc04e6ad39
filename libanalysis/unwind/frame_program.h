// frame_program.h: runs the call frame instructions of one function.
#pragma once

#include "unwind/frame_section.h"

namespace proflens {

// Throws an Error if the instructions are damaged.
[[nodiscard]] UnwindRule run_frame_program(const FrameDescription& description, Address address, const ElfFile& file);

}  // namespace proflens
