// unwinder.h: walks one sampled stack.
#pragma once

#include <concepts>

#include "symbolize/raw_profile.h"
#include "unwind/unwind_rule.h"

namespace proflens {

// One frame's registers, as far as compact rules need them.
struct FrameState {
  std::uint64_t program_counter = 0;
  std::uint64_t stack_pointer = 0;
  std::uint64_t frame_pointer = 0;
  // 0 unless the frame was interrupted.
  std::uint64_t link_register = 0;
  // AArch64 keeps a frame record at the bottom of its frame, so following one does not give the caller's stack pointer.
  bool is_stack_pointer_a_bound = false;
};

struct Step {
  // Set if there is no further frame.
  std::optional<FrameKind> end;
  FrameKind kind = FrameKind::return_address;
  Origin origin = Origin::unwound;
};

// Each moves to the caller's frame.
[[nodiscard]] Step step_by_rule(Registers& registers, const UnwindRule& rule, const Abi& abi, const StackDump& dump);
// For code with no rule: by the link register or the frame pointer, which validation has yet to confirm.
[[nodiscard]] Step step_without_rule(FrameState& state, const Abi& abi, const StackDump& dump);

[[nodiscard]] inline Step step_by_compact_rule(FrameState& state, const CompactRule& rule, const StackDump& dump) {
  const bool from_stack_pointer = rule.kind == CompactRule::Kind::from_stack_pointer;
  std::uint64_t cfa = (from_stack_pointer ? state.stack_pointer : state.frame_pointer) + rule.cfa_offset;
  if (std::exchange(state.is_stack_pointer_a_bound, false) && from_stack_pointer) [[unlikely]] {
    if (rule.frame_pointer_offset == 0) return {FrameKind::lacked_unwind_rule};
    cfa = state.frame_pointer - rule.frame_pointer_offset;
  }
  if (rule.return_address_offset == 0) {
    if (state.link_register == 0 || cfa < state.stack_pointer) return {FrameKind::lacked_unwind_rule};
    state.program_counter = state.link_register;
  } else {
    if (cfa <= state.stack_pointer) return {FrameKind::lacked_unwind_rule};
    if (!dump.holds(cfa + rule.return_address_offset)) return {FrameKind::ran_out_of_dump};
    state.program_counter = dump.word_at(cfa + rule.return_address_offset);
  }
  // In an epilogue the rule can still name a slot that was popped, and then the register has the value.
  if (rule.frame_pointer_offset != 0 && dump.holds(cfa + rule.frame_pointer_offset)) {
    state.frame_pointer = dump.word_at(cfa + rule.frame_pointer_offset);
  }
  state.stack_pointer = cfa;
  state.link_register = 0;
  return {};
}

[[nodiscard]] FrameState frame_state(const Registers& registers, const Abi& abi);
void update_registers(Registers& registers, const FrameState& state, const Abi& abi);

// Takes the frames of a stack, and knows their rules.
template <class Frames>
concept FrameReceiver = requires(Frames frames, const FrameState& state) {
  // Adds the next outer frame.
  { frames.add(state, FrameKind{}, Origin{}) } -> std::convertible_to<CompactRule>;
  // Of the frame added last; null if it has none.
  { frames.full_rule() } -> std::convertible_to<const UnwindRule*>;
  frames.restart();
};

inline constexpr std::size_t most_unwound_frames = 1 << 16;

// Returns the marker that says why the stack ends. `code_mask` strips signatures from return addresses.
template <FrameReceiver Frames>
FrameKind unwind(const Registers& sampled, const StackDump& dump, const Abi& abi, std::uint64_t code_mask,
                 Frames& frames) {
  using enum CompactRule::Kind;
  FrameState state = frame_state(sampled, abi);
  // Few stacks need more than three registers. One that does starts again, and tracks them all.
  std::optional<Registers> all;
  Step step{.kind = FrameKind::instruction, .origin = Origin::recorded};
  for (std::size_t depth = 0; depth < most_unwound_frames; ++depth) {
    const CompactRule rule = frames.add(state, step.kind, step.origin);
    if (!all && (rule.kind == from_stack_pointer || rule.kind == from_frame_pointer)) [[likely]] {
      step = step_by_compact_rule(state, rule, dump);
    } else if (rule.kind == outermost) {
      return FrameKind::unwound_to_entry;
    } else if (rule.kind == none) {
      step = step_without_rule(state, abi, dump);
      if (all) update_registers(*all, state, abi);
    } else if (!all && depth > 0) {
      frames.restart();
      state = frame_state(all.emplace(sampled), abi);
      step = {.kind = FrameKind::instruction, .origin = Origin::recorded};
      continue;
    } else {
      if (!all) all = sampled;
      const UnwindRule* full = frames.full_rule();
      step = full ? step_by_rule(*all, *full, abi, dump) : Step{FrameKind::lacked_unwind_rule};
      state = frame_state(*all, abi);
      if (step.kind == FrameKind::return_address) state.link_register = 0;
    }
    if (step.end) return *step.end;
    state.program_counter &= code_mask;
    if (state.program_counter == 0) return FrameKind::unwound_to_entry;
  }
  return FrameKind::reached_depth_limit;
}

}  // namespace proflens
