// stack_repair.h: maps each recorded stack to one with only the frames that can be real, and says what was wrong.
#pragma once

#include "validate/frame_witness.h"

namespace proflens {

// The graver come later.
enum class Trouble : std::uint8_t {
  none,
  // A caller was skipped in a prologue or a leaf function, and was put back, or could not be.
  caller_restored,
  caller_unknown,
  broken_link,
  no_unwind_rule,
  depth_limit,
  short_dump,
  no_frame_pointer,
};

struct RepairedStack {
  StackId stack;
  // The recorded stack that ends at the frame to blame.
  StackId culprit;
  Trouble trouble = Trouble::none;
  // How many frames in a row are sound, up to 255, which also stands for all the way to an entry.
  std::uint8_t sound_frames = 0;
  // Whether the recorded stack goes by frame pointers.
  bool is_walked = false;
  // Whether `stack` hangs under [truncated].
  bool is_truncated = false;
};

// One for each stack that the profile had before the call.
[[nodiscard]] IdVector<StackId, RepairedStack> repair_stacks(RawProfile& raw, FrameWitness& witness);

}  // namespace proflens
