// frame_witness.h: what the binary says of each distinct frame, and of each pair of neighbouring frames.
#pragma once

#include "validate/call_bridge.h"

namespace proflens {

enum class Standing : std::uint8_t {
  // There is no code to check it against, or it is no return address.
  unchecked,
  after_call,
  // Put on the stack to be returned to: the root of a coroutine.
  trampoline,
  // The start of a function: a coroutine's own trampoline, or else mere data.
  function_pointer,
  signal_return,
  // In code, but after no call.
  misplaced,
  not_code,
  null,
};

// Whether the frame can be real.
[[nodiscard]] constexpr bool is_possible(Standing standing) { return standing <= Standing::signal_return; }

[[nodiscard]] constexpr bool is_pushed(Standing standing) {
  return standing > Standing::after_call && is_possible(standing);
}

// How a frame is tied to the return address recorded above it.
struct Link {
  enum class Kind : std::uint8_t {
    sound,
    // The callee keeps no frame record here, so the return address is that of an outer frame, or stale.
    skips_frames,
    // The callee has a frame record, but the call above it goes elsewhere.
    impossible,
  };

  Kind kind = Kind::sound;
  Bridge bridge;
};

class FrameWitness {
 public:
  FrameWitness(const RawProfile& raw, unsigned jobs);

  [[nodiscard]] Standing standing(RawFrameId frame) const { return facts_[frame].standing; }
  // main, a thread's start routine, or the like.
  [[nodiscard]] bool is_entry(RawFrameId frame) const { return facts_[frame].is_entry; }
  // For a stack that ends at this frame: whether it looks like an entry in a stripped runtime library.
  bool looks_like_entry(RawFrameId frame);

  bool never_returns(RawFrameId frame);
  Linkage linkage(RawFrameId frame);
  // Whether compilers leave out the frame here even under -fno-omit-frame-pointer: in a prologue, an epilogue, a PLT
  // stub or a function that calls nothing.
  bool is_frameless_by_design(RawFrameId frame);
  // For a leaf that left the frame pointer alone: the functions of a small binary that call it and keep no frame.
  std::vector<std::string_view> callers_without_frame(RawFrameId frame);
  // Whether the link register holds the return address of the interrupted frame.
  bool returns_to(RawFrameId frame, RawFrameId link_register);

  // Whether the call before `caller` certainly leads elsewhere.
  bool rules_out_call(RawFrameId caller, RawFrameId callee);

  // `caller` was found by following the frame pointer from `callee`.
  const Link& link(RawFrameId caller, RawFrameId callee);

  // Modules whose return addresses mostly follow no call, so that the file cannot be the one that ran.
  [[nodiscard]] std::vector<ModuleId> misfit_modules() const;

 private:
  struct Facts {
    Standing standing = Standing::unchecked;
    bool is_entry = false;
    std::optional<Linkage> linkage;
    std::optional<CompactRule> rule;
    Transfer call;
    // Most frames have one caller.
    RawFrameId last_caller;
    const Link* last_link = nullptr;
  };

  // The frames are in order of address.
  void examine(ModuleId module, std::span<const RawFrameId> frames);
  void find_entries(const SymbolTable& table, std::span<const RawFrameId> frames);
  void check_return_addresses(const Binary& binary, std::span<const RawFrameId> frames);
  [[nodiscard]] Standing standing_without_call(const Binary& binary, const RawFrame& frame) const;
  CompactRule rule_of(RawFrameId frame);
  RoutineId routine_of(RawFrameId frame);
  // Whether the call before `caller` can have entered `callee`, directly or by jumps.
  bool can_enter(RawFrameId caller, RawFrameId callee, bool for_certain);
  Link judge(RawFrameId caller, RawFrameId callee);

  const RawProfile& raw_;
  CodeIndex code_;
  CallBridges bridges_{code_};
  bool has_walks_ = false;

  IdVector<RawFrameId, Facts> facts_;
  absl::flat_hash_map<std::pair<RawFrameId, RawFrameId>, const Link*> links_;
  std::deque<Link> unsound_links_;
  std::map<ModuleId, std::vector<Transfer>> all_transfers_;
};

}  // namespace proflens
