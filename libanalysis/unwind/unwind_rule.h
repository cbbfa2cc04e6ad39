// unwind_rule.h: how to get from the frame at one address to its caller's.
#pragma once

#include "unwind/registers.h"

namespace proflens {

// Where a value of the caller is. The CFA is the caller's stack pointer at the call.
struct Recovery {
  enum class Kind : std::uint8_t { unchanged, undefined, at_cfa, cfa_plus, register_plus, at_expression, expression };

  Kind kind = Kind::unchanged;
  std::uint32_t source_register = 0;
  std::int64_t offset = 0;
  Bytes expression;
};

struct UnwindRule {
  Recovery cfa{Recovery::Kind::undefined};
  std::array<Recovery, register_count> registers;
  std::uint8_t return_column = 0;
  // The frame of a signal: its caller was interrupted, and made no call.
  bool is_signal_frame = false;
};

// The same in 12 bytes, for the frames that need only the stack and frame pointers.
struct CompactRule {
  enum class Kind : std::uint8_t {
    // The binary does not say.
    none,
    from_stack_pointer,
    from_frame_pointer,
    // There is no caller.
    outermost,
    // Only the UnwindRule will do. The offsets say no more than whether the frame pointer is untouched.
    general,
    // The same, where the stack was realigned and the frame pointer points at its saved value.
    realigned_frame,
    signal_frame,
  };

  Kind kind = Kind::none;
  // From the CFA. 0 means that the value is still in its register.
  std::int16_t frame_pointer_offset = 0;
  std::int32_t return_address_offset = 0;
  std::int32_t cfa_offset = 0;

  bool operator==(const CompactRule&) const = default;
};

[[nodiscard]] CompactRule compact(const UnwindRule& rule, const Abi& abi);

// The rule at a function's first instruction, after `pushed_words` more were pushed.
[[nodiscard]] UnwindRule rule_at_entry(const Abi& abi, int pushed_words = 0);

struct CodeRange {
  Address start;
  Address end;

  [[nodiscard]] bool contains(Address address) const { return start <= address && address < end; }
};

}  // namespace proflens
