// frame_kind.h: what an entry of a recorded or unwound stack stands for.
#pragma once

#include <cstdint>

namespace proflens {

enum class FrameKind : std::uint8_t {
  // Where a sample, a signal or a kernel entry interrupted the code, or the address of a call instruction.
  instruction,
  return_address,
  // The pseudo-frames of the same names.
  truncated,
  missing_frames,
  signal,
  // The rest are evidence for validation, and give no frame in the profile.
  // The sampled link register, between the interrupted frame and its recorded caller.
  link_register,
  // Markers in front of a stack's outermost frame, which say how it was obtained and why it ends.
  walked_frame_pointers,
  reached_depth_limit,
  unwound_to_entry,
  ran_out_of_dump,
  lacked_unwind_rule,
};

}  // namespace proflens
