// unwind_table.h: all that one binary says about unwinding its code. Safe to share between threads.
#pragma once

#include "binary/binary.h"
#include "unwind/frame_section.h"

namespace proflens {

class UnwindTable {
 public:
  explicit UnwindTable(const Binary& binary);

  using Depth = FrameSection::Depth;

  // Asks for memory that a look-up will read.
  void prepare(Address address, Depth depth) const { eh_frame_.prepare(address, depth); }
  // For a return address, ask about the byte before it. Damaged tables give no rule.
  [[nodiscard]] std::optional<UnwindRule> rule_at(Address address) const;
  [[nodiscard]] CompactRule compact_rule_at(Address address) const;
  // For rising addresses in one function, in one pass over its description.
  [[nodiscard]] std::vector<CompactRule> compact_rules_at(std::span<const Address> addresses) const;
  // The code that shares a frame description with `address`: a function, even in a stripped binary.
  [[nodiscard]] std::optional<CodeRange> range_at(Address address) const;

 private:
  // Gives use(rule), so that a caller who wants only part of it does not pay for a copy.
  template <class Use>
  std::optional<std::invoke_result_t<Use, UnwindRule>> with_rule_at(Address address, Use use) const;
  [[nodiscard]] std::optional<FrameDescription> description_at(Address address) const;
  [[nodiscard]] std::optional<UnwindRule> rule_from_code(Address address) const;

  const Binary& binary_;
  Abi abi_;
  FrameSection eh_frame_;
  FrameSection debug_frame_;
  FrameSection separate_debug_frame_;
};

}  // namespace proflens
