// call_bridge.h: works out which frames lie between a return address and a frame that it did not call.
#pragma once

#include "validate/code_index.h"

namespace proflens {

struct Bridge {
  enum class Support : std::uint8_t {
    // The call cannot have led to a frame record, so the return address is stale.
    contradicted,
    // The binary does not say.
    open,
    // Direct calls lead from the return address to the frame.
    connected,
  };
  struct Frame {
    ModuleId module;
    Address address;
    FrameKind kind;
  };

  Support support = Support::open;
  // Outermost first.
  std::vector<Frame> proven;
  // Unknown frames may follow those.
  bool has_gap = true;
};

// A frame-pointer walk skips the owner of the innermost frame record, and every function after it that keeps none.
// `called` is where the call before the return address leads, jumps included. `inner` is none for unknown code.
[[nodiscard]] Bridge bridge_call(CodeIndex& code, const Destinations& called, RoutineId inner);

}  // namespace proflens
