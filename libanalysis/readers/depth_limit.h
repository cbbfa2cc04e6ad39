// depth_limit.h: refuses a stack that is too deep while it is read, before it can fill the memory.
#pragma once

#include <string>

#include "support/error.h"
#include "support/input_limits.h"

namespace proflens {

inline void require_depth_within_limit(std::size_t frames) {
  if (frames > limits::stack_depth) [[unlikely]]
    throw Error("a stack is over the limit of " + std::to_string(limits::stack_depth) + " frames");
}

}  // namespace proflens
