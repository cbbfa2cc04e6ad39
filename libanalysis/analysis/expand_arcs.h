// expand_arcs.h: likely stacks for a profile that has only arcs.
#pragma once

#include "model/profile.h"

namespace proflens {

// Shares each self cost among the paths to a root, in proportion to the arcs. Self costs, totals and call counts are
// kept, the size is bounded, and the result has stacks_are_estimated set. A profile with stacks comes back unchanged.
[[nodiscard]] Profile expand_arcs(Profile profile);

}  // namespace proflens
