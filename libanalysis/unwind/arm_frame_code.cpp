#include "unwind/arm_frame_code.h"

namespace proflens {
namespace {

constexpr Abi abi = abi_of(Architecture::arm);
constexpr std::uint32_t link_bit = 1U << 14;
constexpr std::uint32_t program_counter_bit = 1U << 15;
constexpr std::uint64_t longest_prologue = 96;

// What one instruction does to the stack.
struct Effect {
  std::size_t size = 4;
  std::uint32_t pushed = 0;
  std::uint32_t popped = 0;
  std::int64_t reserved = 0;
  bool leaves = false;
};

std::uint32_t thumb_constant(std::uint32_t bits) {
  return bits < 0x400 ? bits & 0xff : std::rotr(0x80 | (bits & 0x7f), static_cast<int>(bits >> 7));
}

Effect thumb_effect(std::uint32_t first, std::uint32_t second) {
  if ((first & 0xfe00) == 0xb400) return {.size = 2, .pushed = (first & 0xff) | ((first & 0x100) != 0 ? link_bit : 0)};
  if ((first & 0xfe00) == 0xbc00)
    return {.size = 2, .popped = (first & 0xff) | ((first & 0x100) != 0 ? program_counter_bit : 0)};
  if ((first & 0xff80) == 0xb080) return {.size = 2, .reserved = (first & 0x7f) * 4};
  if (first < 0xe800) return {.size = 2, .leaves = first == 0x4770};
  if (first == 0xe92d) return {.pushed = second};
  if (first == 0xe8bd) return {.popped = second};
  if (first == 0xf84d && (second & 0xfff) == 0xd04) return {.pushed = 1U << (second >> 12)};
  if (first == 0xf85d && (second & 0xfff) == 0xb04) return {.popped = 1U << (second >> 12)};
  if ((first & 0xffbf) == 0xed2d) return {.reserved = (second & 0xff) * 4};
  const std::uint32_t immediate = (first >> 10 & 1) << 11 | (second >> 12 & 7) << 8 | (second & 0xff);
  if ((second & 0x8f00) == 0x0d00 && (first & 0xfbef) == 0xf1ad) return {.reserved = thumb_constant(immediate)};
  if ((second & 0x8f00) == 0x0d00 && (first & 0xfbff) == 0xf2ad) return {.reserved = immediate};
  return {};
}

Effect arm_effect(std::uint32_t word) {
  if (word >> 16 == 0xe92d) return {.pushed = word & 0xffff};
  if (word >> 16 == 0xe8bd) return {.popped = word & 0xffff};
  if ((word & 0xffff0fff) == 0xe52d0004) return {.pushed = 1U << (word >> 12 & 15)};
  if ((word & 0xffff0fff) == 0xe49d0004) return {.popped = 1U << (word >> 12 & 15)};
  if ((word >> 16 & 0xffbf) == 0xed2d) return {.reserved = (word & 0xff) * 4};
  if (word >> 12 == 0xe24dd) return {.reserved = std::rotr(word & 0xff, static_cast<int>(word >> 7 & 0x1e))};
  return {.leaves = word == 0xe12fff1e};
}

Effect effect_at(const ElfFile& file, const Symbol& function, Address address) {
  const Bytes code = file.bytes_at(address);
  if (code.size() < 4) return {};
  const auto word = load<std::uint32_t>(code.data(), std::endian::little);
  return function.is_thumb ? thumb_effect(word & 0xffff, word >> 16) : arm_effect(word);
}

// The lowest register is at the lowest address.
void push(UnwindRule& rule, std::uint32_t registers) {
  for (unsigned number = 16; number-- > 0;) {
    if ((registers >> number & 1) == 0) continue;
    rule.cfa.offset += 4;
    rule.registers[number == 15 ? abi.return_address : number] = {Recovery::Kind::at_cfa, 0, -rule.cfa.offset};
  }
}

}  // namespace

UnwindRule arm_rule_outside_body(const ElfFile& file, const Symbol& function, Address address,
                                 const UnwindRule& in_body) {
  // An odd address is the byte before a return address, and calls are made from the body.
  if (address.value % 2 != 0) return in_body;
  UnwindRule rule = rule_at_entry(abi);
  const Effect next = effect_at(file, function, address);
  if (next.leaves || (next.popped & (program_counter_bit | link_bit)) != 0) {
    push(rule, next.popped);
    return rule;
  }
  if (address - function.start > longest_prologue) return in_body;
  for (Address at = function.start; at < address;) {
    const Effect effect = effect_at(file, function, at);
    push(rule, effect.pushed);
    rule.cfa.offset += effect.reserved;
    at = at + effect.size;
  }
  const bool is_complete = in_body.cfa.source_register == abi.stack_pointer
                               ? rule.cfa.offset >= in_body.cfa.offset
                               : rule.cfa.offset > 0 && next.reserved == 0 && next.pushed == 0;
  return is_complete ? in_body : rule;
}

}  // namespace proflens
