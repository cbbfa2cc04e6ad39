#include "unwind/unwind_rule.h"

#include <algorithm>
#include <utility>

namespace proflens {

CompactRule compact(const UnwindRule& rule, const Abi& abi) {
  using enum Recovery::Kind;
  if (rule.is_signal_frame) return {CompactRule::Kind::signal_frame};
  const Recovery& return_address = rule.registers[rule.return_column];
  if (return_address.kind == undefined) return {CompactRule::Kind::outermost};

  const Recovery& frame_pointer = rule.registers[abi.frame_pointer];
  constexpr std::uint8_t register_based = 0x70;
  if (frame_pointer.kind == at_expression &&
      std::ranges::equal(frame_pointer.expression, std::array{register_based + abi.frame_pointer, 0})) {
    return {CompactRule::Kind::realigned_frame};
  }
  const auto is_simple = [](const Recovery& value) {
    return value.kind == unchanged ||
           (value.kind == at_cfa && value.offset != 0 && std::in_range<std::int16_t>(value.offset));
  };
  const bool from_stack_pointer = rule.cfa.source_register == abi.stack_pointer;
  if (rule.cfa.kind != register_plus || (!from_stack_pointer && rule.cfa.source_register != abi.frame_pointer) ||
      !std::in_range<std::int32_t>(rule.cfa.offset) || !is_simple(return_address) || !is_simple(frame_pointer) ||
      rule.registers[abi.stack_pointer].kind != unchanged || rule.return_column != abi.return_address) {
    return {CompactRule::Kind::general, static_cast<std::int16_t>(frame_pointer.kind == unchanged ? 0 : 1)};
  }
  return {from_stack_pointer ? CompactRule::Kind::from_stack_pointer : CompactRule::Kind::from_frame_pointer,
          static_cast<std::int16_t>(frame_pointer.offset), static_cast<std::int32_t>(return_address.offset),
          static_cast<std::int32_t>(rule.cfa.offset)};
}

UnwindRule rule_at_entry(const Abi& abi, int pushed_words) {
  const int words = pushed_words + (abi.has_link_register ? 0 : 1);
  UnwindRule rule{.cfa = {Recovery::Kind::register_plus, abi.stack_pointer, std::int64_t{words} * abi.word_size},
                  .return_column = abi.return_address};
  if (!abi.has_link_register) rule.registers[abi.return_address] = {Recovery::Kind::at_cfa, 0, -abi.word_size};
  return rule;
}

}  // namespace proflens
