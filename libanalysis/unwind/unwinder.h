// unwinder.h: walks one sampled stack.
#pragma once

#include "model/profile.h"
#include "support/prefetch.h"
#include "unwind/frame_kind.h"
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

// It goes a frame at a time, so that the walks of many stacks can take turns while each waits for memory.
class Unwinder {
 public:
  // `code_mask` strips signatures from return addresses.
  Unwinder(const Registers& sampled, const StackDump& dump, const Abi& abi, std::uint64_t code_mask);

  // Of the frame that it is at.
  [[nodiscard]] const FrameState& state() const { return state_; }
  [[nodiscard]] FrameKind kind() const { return kind_; }
  [[nodiscard]] Origin origin() const { return origin_; }
  // 0 for the innermost frame. A walk can return there once, and then takes all its frames again.
  [[nodiscard]] std::size_t depth() const { return depth_; }
  // Once the stack has ended: the marker that says why.
  [[nodiscard]] std::optional<FrameKind> end() const { return end_; }

  // Asks for the part of the dump that step() will read.
  void prepare(const CompactRule& rule) const {
    const std::uint64_t cfa = cfa_by(rule) - dump_.start;
    prefetch(dump_.bytes.data(), cfa + rule.return_address_offset);
    prefetch(dump_.bytes.data(), cfa + rule.frame_pointer_offset);
  }

  // Moves to the caller, given this frame's rule. `full_rule()` gives the same as a pointer to an UnwindRule.
  template <class FullRule>
  void step(const CompactRule& rule, FullRule full_rule) {
    using enum CompactRule::Kind;
    kind_ = FrameKind::return_address;
    origin_ = Origin::unwound;
    if (!tracks_all_ && (rule.kind == from_stack_pointer || rule.kind == from_frame_pointer)) [[likely]] {
      step_by_compact_rule(rule);
    } else if (rule.kind == outermost) {
      stop(FrameKind::unwound_to_entry);
    } else if (rule.kind == none) {
      step_without_rule();
    } else if (!std::exchange(tracks_all_, true) && depth_ > 0) {
      // Few stacks need more than three registers. One that does starts again, and tracks them all.
      return start();
    } else {
      step_by_rule(full_rule());
    }
    if (end_) return;
    state_.program_counter &= code_mask_;
    if (state_.program_counter == 0) return stop(FrameKind::unwound_to_entry);
    if (++depth_ == most_frames) stop(FrameKind::reached_depth_limit);
  }

 private:
  static constexpr std::uint32_t most_frames = 1 << 16;

  [[nodiscard]] std::uint64_t cfa_by(const CompactRule& rule) const {
    return (rule.kind == CompactRule::Kind::from_stack_pointer ? state_.stack_pointer : state_.frame_pointer) +
           rule.cfa_offset;
  }

  void step_by_compact_rule(const CompactRule& rule) {
    std::uint64_t cfa = cfa_by(rule);
    if (std::exchange(state_.is_stack_pointer_a_bound, false) && rule.kind == CompactRule::Kind::from_stack_pointer)
        [[unlikely]] {
      if (rule.frame_pointer_offset == 0) return stop(FrameKind::lacked_unwind_rule);
      cfa = state_.frame_pointer - rule.frame_pointer_offset;
    }
    if (rule.return_address_offset == 0) {
      if (state_.link_register == 0 || cfa < state_.stack_pointer) return stop(FrameKind::lacked_unwind_rule);
      state_.program_counter = state_.link_register;
    } else {
      if (cfa <= state_.stack_pointer) return stop(FrameKind::lacked_unwind_rule);
      if (!dump_.holds(cfa + rule.return_address_offset)) return stop(FrameKind::ran_out_of_dump);
      state_.program_counter = dump_.word_at(cfa + rule.return_address_offset);
    }
    // In an epilogue the rule can still name a slot that was popped, and then the register has the value.
    if (rule.frame_pointer_offset != 0 && dump_.holds(cfa + rule.frame_pointer_offset)) {
      state_.frame_pointer = dump_.word_at(cfa + rule.frame_pointer_offset);
    }
    state_.stack_pointer = cfa;
    state_.link_register = 0;
  }

  void start();
  void stop(FrameKind marker) { end_ = marker; }
  void step_by_rule(const UnwindRule* rule);
  // For code with no rule: by the link register or the frame pointer, which validation has yet to confirm.
  void step_without_rule();

  FrameState state_;
  StackDump dump_;
  std::uint64_t code_mask_;
  std::uint32_t depth_ = 0;
  FrameKind kind_ = FrameKind::instruction;
  Origin origin_ = Origin::recorded;
  std::optional<FrameKind> end_;
  Abi abi_;
  bool tracks_all_ = false;
  // As sampled, until all are tracked.
  Registers registers_;
};

}  // namespace proflens
