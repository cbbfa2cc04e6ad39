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
class CallBridges {
 public:
  explicit CallBridges(CodeIndex& code) : code_(code) {}

  // `called` is where the call before the return address leads, jumps included. `inner` is none for unknown code.
  // Without `needs_support`, no search is made whose only result could be Support::connected.
  [[nodiscard]] Bridge between(const Destinations& called, RoutineId inner, bool needs_support);

 private:
  using Path = std::vector<Bridge::Frame>;
  struct Arrivals {
    // Of paths that differ in their functions.
    int count = 0;
    // The last step of the first, and the function that made it.
    std::uint32_t step = 0;
    RoutineId caller;
    bool has_one_site = true;
    std::size_t last_visit = 0;
  };
  // All that an owner reaches through functions with no frame record.
  struct Reach {
    struct Step {
      Bridge::Frame frame;
      std::optional<std::uint32_t> before;
    };
    std::vector<Step> steps;
    absl::flat_hash_map<RoutineId, Arrivals> routines;
    absl::flat_hash_map<ModuleId, Arrivals> chosen_in;
    // An indirect call could make a further path: from the owner itself, or from a function after it.
    bool owner_calls_anywhere = false;
    bool others_call_anywhere = false;
    std::size_t visited = 0;
  };

  std::optional<Bridge::Frame> only_local_call(RoutineId owner, RoutineId inner);
  const Reach& reach_of(RoutineId owner);
  void visit(Reach& reach, RoutineId caller, std::optional<std::uint32_t> before, std::size_t depth);
  Arrivals arrivals(const Reach& reach, RoutineId inner);
  [[nodiscard]] Path path_of(const Reach& reach, const Arrivals& arrivals) const;
  bool may_own_record(RoutineId routine);

  CodeIndex& code_;
  std::map<RoutineId, Reach> reaches_;
};

}  // namespace proflens
