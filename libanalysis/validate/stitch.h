// stitch.h: extends stacks that outgrew their dump with the outer frames of others, as a marked guess.
#pragma once

#include "symbolize/raw_profile.h"

namespace proflens {

// The stack of each sample, extended where it can be. Needs RawProfile::stack_pointers.
[[nodiscard]] std::vector<StackId> stitch_stacks(RawProfile& raw);

}  // namespace proflens
