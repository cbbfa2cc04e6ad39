#include "validate/stack_repair.h"

#include <algorithm>

namespace proflens {
namespace {

constexpr std::uint8_t reaches_entry = 255;
// A stale frame record or two can turn up by chance; a longer sound run hardly does.
constexpr std::uint8_t convincing_run = 4;

// Adds each frame that repair makes once. Its stacks are not shared, since naming them will merge them anyway.
class AddedFrames {
 public:
  explicit AddedFrames(RawProfile& raw) : raw_(raw) {}

  StackId below(StackId parent, const RawFrame& frame) {
    RawFrameId& id = ids_[frame];
    return raw_.stacks.add_unshared(parent, id ? id : id = raw_.frames.add(frame));
  }

 private:
  RawProfile& raw_;
  absl::flat_hash_map<RawFrame, RawFrameId> ids_;
};

class Repairer {
 public:
  Repairer(RawProfile& raw, FrameWitness& witness) : raw_(raw), witness_(witness), added_(raw) {}

  IdVector<StackId, RepairedStack> run() && {
    const IdRange<RawFrameId> recorded_frames = raw_.frames.ids();
    repaired_.reserve(raw_.stacks.size());
    for (const StackId stack : raw_.stacks.ids()) repaired_.add(repair(stack));
    for (const RawFrameId id : recorded_frames) {
      RawFrame& frame = raw_.frames[id];
      if (frame.kind != FrameKind::return_address || !is_pushed(witness_.standing(id))) continue;
      // No call precedes a pushed address, so its function is the one that begins there.
      frame.kind = FrameKind::instruction;
      if (witness_.standing(id) == Standing::signal_return) frame = {.kind = FrameKind::signal, .origin = frame.origin};
    }
    return std::move(repaired_);
  }

 private:
  [[nodiscard]] RawFrame frame_of(StackId stack) const { return raw_.frames[raw_.stacks.label(stack)]; }
  [[nodiscard]] bool is_marker(StackId stack) const { return frame_of(stack).kind > FrameKind::link_register; }
  [[nodiscard]] Standing standing(StackId stack) const { return witness_.standing(raw_.stacks.label(stack)); }
  [[nodiscard]] bool is_pushed_root(StackId stack) const {
    return is_pushed(standing(stack)) && standing(stack) != Standing::signal_return;
  }
  // Outside x86-64 the rules can mislead: ARM's describe only a function's body, and glibc's for lazy binding on
  // AArch64 and for memcpy on i386 are wrong.
  [[nodiscard]] bool has_rough_rule(const RawFrame& frame) const {
    return frame.module && raw_.code[frame.module].binary &&
           raw_.code[frame.module].binary->image().architecture() != Architecture::x86_64;
  }
  [[nodiscard]] bool is_in_kernel(const RawFrame& frame) const {
    return frame.module && raw_.code[frame.module].kind != ModuleKind::user &&
           raw_.code[frame.module].kind != ModuleKind::jit;
  }

  RepairedStack repair(StackId stack) {
    const RawFrame frame = frame_of(stack);
    StackId parent = raw_.stacks.parent(stack);
    if (!parent) {
      return {
          .stack = stack,
          .is_walked = frame.kind == FrameKind::walked_frame_pointers || frame.kind == FrameKind::reached_depth_limit};
    }
    if (!is_possible(standing(stack)) && !is_tolerated(stack)) return repaired_[parent];
    if (is_in_kernel(frame)) return append(repaired_[parent], stack);
    if (frame_of(parent).kind == FrameKind::link_register) {
      if (is_true_link_register(parent, stack))
        return note(append(repaired_[parent], stack), Trouble::caller_restored, stack);
      parent = raw_.stacks.parent(parent);
    }
    RepairedStack above = is_pushed_root(stack) ? as_root(stack) : outer_frames(parent, stack);
    if (witness_.is_entry(raw_.stacks.label(stack))) above = at_entry(above);
    return append(above, stack);
  }

  // Code that has no rules, as from Go, pushes return addresses that follow no call.
  bool is_tolerated(StackId stack) {
    return standing(stack) == Standing::misplaced && frame_of(stack).kind == FrameKind::return_address &&
           raw_.stacks.parent(stack) && is_walked(stack) &&
           witness_.linkage(raw_.stacks.label(stack)) == Linkage::unknown;
  }

  bool is_true_link_register(StackId link_register, StackId stack) {
    const StackId next = raw_.stacks.parent(link_register);
    const RawFrameId frame = raw_.stacks.label(stack);
    // Where no rule says that the frame record is yet to be made, the walk may have found the same address.
    const bool repeats = frame_of(next).module == frame_of(link_register).module &&
                         frame_of(next).address == frame_of(link_register).address;
    return witness_.returns_to(frame, raw_.stacks.label(link_register)) &&
           (!repeats || witness_.linkage(frame) == Linkage::inherited);
  }

  // What stands above `stack`, whose recorded caller is `parent`.
  RepairedStack outer_frames(StackId parent, StackId stack) {
    if (is_marker(parent)) return at_end(parent, stack);
    const RawFrameId frame = raw_.stacks.label(stack);
    const RawFrame caller = frame_of(parent);
    if (!is_possible(standing(parent)) && !is_tolerated(parent)) return below_garbage(parent, stack);
    if (caller.origin == Origin::guessed && frame_of(stack).origin == Origin::recorded &&
        witness_.linkage(frame) == Linkage::unknown && !witness_.returns_to(frame, raw_.stacks.label(parent))) {
      return cut_off(stack, FrameKind::truncated, Trouble::no_unwind_rule);
    }
    if (caller.origin == Origin::unwound && has_rough_rule(frame_of(stack)) && !is_pushed(standing(stack)) &&
        witness_.rules_out_call(raw_.stacks.label(parent), frame)) {
      return cut_off(stack, FrameKind::truncated, Trouble::no_unwind_rule);
    }
    // A rule that gave a return address is better proof than any search of the code.
    if (caller.origin != Origin::recorded || caller.kind != FrameKind::return_address) return repaired_[parent];
    const Link& link = witness_.link(raw_.stacks.label(parent), frame);
    return link.kind == Link::Kind::sound ? repaired_[parent] : across(link, parent, stack);
  }

  RepairedStack at_end(StackId marker, StackId stack) {
    const FrameKind kind = frame_of(marker).kind;
    if (kind == FrameKind::unwound_to_entry) return {.stack = marker, .sound_frames = reaches_entry};
    if (kind == FrameKind::walked_frame_pointers) return at_end_of_walk(stack);
    if (witness_.looks_like_entry(raw_.stacks.label(stack))) return as_root(stack);
    RepairedStack cut = cut_off(stack, FrameKind::truncated,
                                kind == FrameKind::ran_out_of_dump       ? Trouble::short_dump
                                : kind == FrameKind::reached_depth_limit ? Trouble::depth_limit
                                                                         : Trouble::no_unwind_rule);
    cut.is_walked = repaired_[marker].is_walked;
    return cut;
  }

  // A walk ends where the frame pointer is no address. That is by design only in a function that keeps one.
  RepairedStack at_end_of_walk(StackId stack) {
    const RawFrameId frame = raw_.stacks.label(stack);
    const Linkage linkage = witness_.linkage(frame);
    if (linkage == Linkage::framed || linkage == Linkage::unknown) return {.stack = root_of(stack), .is_walked = true};
    return lost(stack);
  }

  RepairedStack below_garbage(StackId parent, StackId stack) {
    const RawFrameId frame = raw_.stacks.label(stack);
    const Linkage linkage = witness_.linkage(frame);
    const bool was_walked = frame_of(parent).origin == Origin::recorded;
    if (was_walked && !repaired_[parent].is_walked)
      return cut_off(stack, FrameKind::truncated, Trouble::no_unwind_rule);
    if (was_walked && (linkage == Linkage::inherited || linkage == Linkage::clobbered)) return lost(stack);
    if (was_walked && repaired_[parent].sound_frames >= convincing_run)
      return note(with_gap(repaired_[parent]), Trouble::broken_link, stack);
    // A function that never returns needs no return address: it is the first of a coroutine.
    if (standing(parent) == Standing::null || witness_.never_returns(frame) || witness_.looks_like_entry(frame))
      return as_root(stack);
    return cut_off(stack, FrameKind::missing_frames, was_walked ? Trouble::broken_link : Trouble::no_unwind_rule);
  }

  RepairedStack across(const Link& link, StackId parent, StackId stack) {
    const RawFrameId frame = raw_.stacks.label(stack);
    const bool is_signal = standing(stack) == Standing::signal_return;
    const int evidence = (repaired_[parent].sound_frames >= convincing_run ? 1 : 0) +
                         (link.bridge.support == Bridge::Support::connected ? 1 : 0) +
                         (witness_.linkage(frame) != Linkage::clobbered ? 1 : 0);
    if (link.kind == Link::Kind::impossible && (evidence < 2 || link.bridge.support == Bridge::Support::contradicted)) {
      return cut_off(stack, FrameKind::missing_frames, Trouble::broken_link);
    }
    // What lies above an entry is left over from the start-up code.
    if (evidence < 2 || link.bridge.support == Bridge::Support::contradicted || witness_.is_entry(frame))
      return lost(stack);

    RepairedStack above = repaired_[parent];
    for (const Bridge::Frame& proven : link.bridge.proven) {
      above.stack = added_.below(above.stack, {proven.module, proven.kind, Origin::repaired, proven.address});
    }
    // The frame of a signal says by itself that what it interrupted is not shown.
    if (is_signal) return above;
    if (link.bridge.has_gap) above = with_gap(above);
    if (link.kind == Link::Kind::impossible)
      return note(above, link.bridge.has_gap ? Trouble::broken_link : Trouble::caller_restored, stack);
    if (!witness_.is_frameless_by_design(frame)) return note(above, Trouble::no_frame_pointer, stack);
    return note(above, link.bridge.has_gap ? Trouble::caller_unknown : Trouble::caller_restored, stack);
  }

  // For a frame with no frame record, above which nothing can be trusted.
  RepairedStack lost(StackId stack) {
    if (witness_.looks_like_entry(raw_.stacks.label(stack))) return as_root(stack);
    return cut_off(stack, FrameKind::missing_frames, Trouble::no_frame_pointer);
  }

  RepairedStack cut_off(StackId stack, FrameKind pseudo_frame, Trouble trouble) {
    return {added_.below({}, {.kind = pseudo_frame}), stack, trouble, 0, is_walked(stack),
            pseudo_frame == FrameKind::truncated};
  }
  RepairedStack as_root(StackId stack) {
    return {.stack = root_of(stack), .sound_frames = reaches_entry, .is_walked = is_walked(stack)};
  }
  // The recorded marker, if it is next, so that a sound stack keeps its id.
  [[nodiscard]] StackId root_of(StackId stack) const {
    const StackId parent = raw_.stacks.parent(stack);
    return is_marker(parent) ? parent : StackId();
  }
  [[nodiscard]] bool is_walked(StackId stack) const { return repaired_[raw_.stacks.parent(stack)].is_walked; }

  // Whatever went wrong further out, a stack that reaches an entry is whole.
  RepairedStack at_entry(const RepairedStack& above) {
    RepairedStack whole{.stack = above.stack, .sound_frames = reaches_entry, .is_walked = above.is_walked};
    if (above.trouble == Trouble::none) return whole;
    whole.stack = {};
    if (!above.is_truncated) return whole;
    std::vector<RawFrameId> frames;
    raw_.stacks.path_to(above.stack, frames);
    for (const RawFrameId frame : std::span(frames).subspan(1))
      whole.stack = raw_.stacks.add_unshared(whole.stack, frame);
    return whole;
  }

  RepairedStack with_gap(RepairedStack above) {
    above.stack = added_.below(above.stack, {.kind = FrameKind::missing_frames});
    return above;
  }

  static RepairedStack note(RepairedStack repaired, Trouble trouble, StackId culprit) {
    if (trouble < repaired.trouble) return repaired;
    repaired.trouble = trouble;
    repaired.culprit = culprit;
    return repaired;
  }

  RepairedStack append(RepairedStack above, StackId stack) {
    if (const RawFrame frame = frame_of(stack); frame.kind == FrameKind::link_register) {
      above.stack =
          added_.below(above.stack, {frame.module, FrameKind::return_address, Origin::repaired, frame.address});
    } else {
      above.stack = above.stack == raw_.stacks.parent(stack)
                        ? stack
                        : raw_.stacks.add_unshared(above.stack, raw_.stacks.label(stack));
    }
    if (above.sound_frames < reaches_entry) ++above.sound_frames;
    return above;
  }

  RawProfile& raw_;
  FrameWitness& witness_;
  AddedFrames added_;
  IdVector<StackId, RepairedStack> repaired_;
};

}  // namespace

IdVector<StackId, RepairedStack> repair_stacks(RawProfile& raw, FrameWitness& witness) {
  return Repairer(raw, witness).run();
}

}  // namespace proflens
