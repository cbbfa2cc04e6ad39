#include "unwind/arm_exception_table.h"

#include <elf.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "support/byte_cursor.h"

namespace proflens {
namespace {

constexpr Abi abi = abi_of(Architecture::arm);
constexpr unsigned program_counter = 15;
constexpr std::uint32_t cannot_unwind = 1;
constexpr std::uint32_t inline_model = 0x80000000;

// A 31-bit signed offset from its own place.
Address relative_target(Address place, std::uint32_t word) {
  return Address(static_cast<std::uint32_t>(place.value + (static_cast<std::int32_t>(word << 1) >> 1)));
}

std::vector<std::uint8_t> opcodes_of(ByteCursor entry) {
  std::uint32_t word = entry.u32();
  int bytes = 3;
  unsigned more_words = 0;
  if ((word & inline_model) == 0) {
    // A personality routine's address comes first. Those of GCC and Clang share one layout.
    word = entry.u32();
    more_words = word >> 24;
  } else if ((word >> 24 & 0xf) != 0) {
    bytes = 2;
    more_words = word >> 16 & 0xff;
  }
  std::vector<std::uint8_t> opcodes;
  for (;; word = entry.u32(), bytes = 4) {
    while (bytes-- > 0) opcodes.push_back(word >> 8 * bytes);
    if (more_words-- == 0) return opcodes;
  }
}

// Follows the virtual stack pointer as a register plus an offset, which at the end is the CFA.
std::optional<UnwindRule> interpret(ByteCursor opcodes) {
  UnwindRule rule = rule_at_entry(abi);
  std::int64_t& offset = rule.cfa.offset;
  std::uint32_t popped = 0;
  const auto pop = [&](std::uint32_t mask) {
    popped |= mask;
    for (unsigned number = 0; number < 16; ++number) {
      if ((mask >> number & 1) != 0)
        rule.registers[number] = {Recovery::Kind::at_cfa, 0, std::exchange(offset, offset + 4)};
    }
  };
  while (!opcodes.at_end()) {
    const std::uint8_t opcode = opcodes.u8();
    if (opcode == 0xb0) break;
    if (opcode < 0x80) {
      offset += (opcode < 0x40 ? 4 : -4) * ((opcode & 0x3f) + 1);
    } else if (opcode < 0x90) {
      const std::uint32_t mask = (opcode & 0xf) << 8 | opcodes.u8();
      if (mask == 0) return std::nullopt;
      pop(mask << 4);
    } else if (opcode < 0xa0) {
      if (popped != 0) return std::nullopt;
      rule.cfa = {Recovery::Kind::register_plus, opcode & 0xfU};
    } else if (opcode < 0xb0) {
      pop(((2U << (opcode & 7)) - 1) << 4 | ((opcode & 8) != 0 ? 1U << abi.return_address : 0));
    } else if (opcode == 0xb1) {
      pop(opcodes.u8() & 0xf);
    } else if (opcode == 0xb2) {
      offset += 0x204 + 4 * static_cast<std::int64_t>(opcodes.uleb128() & UINT32_MAX);
    } else if (opcode == 0xb3 || opcode == 0xc8 || opcode == 0xc9) {
      offset += 8 * ((opcodes.u8() & 0xf) + 1) + (opcode == 0xb3 ? 4 : 0);
    } else if ((opcode & 0xf8) == 0xb8 || (opcode & 0xf8) == 0xd0) {
      offset += 8 * ((opcode & 7) + 1) + (opcode < 0xc0 ? 4 : 0);
    } else {
      return std::nullopt;
    }
  }
  for (Recovery& saved : rule.registers) saved.offset -= saved.kind == Recovery::Kind::at_cfa ? offset : 0;
  // Only the frame of a signal restores the program counter itself.
  if ((popped >> program_counter & 1) != 0) {
    rule.return_column = program_counter;
    rule.is_signal_frame = true;
  }
  return rule;
}

}  // namespace

std::optional<UnwindRule> arm_exception_rule(const ElfFile& file, Address address) {
  const auto index = std::ranges::find(file.segments(), PT_ARM_EXIDX, &Segment::type);
  if (index == file.segments().end()) return std::nullopt;
  const auto cursor_at = [&](Address place) {
    return ByteCursor(file.bytes_at(place), file.byte_order(), file.path());
  };
  const ByteCursor table = cursor_at(index->address);
  const auto rows = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(index->file_size / 8));
  const auto after = std::ranges::upper_bound(rows, address, {}, [&](std::uint64_t row) {
    return relative_target(index->address + 8 * row, table.at(8 * row).u32());
  });
  if (after == rows.begin()) return std::nullopt;

  const Address place = index->address + std::uint64_t{8} * *after - 4;
  const std::uint32_t word = cursor_at(place).u32();
  if (word == cannot_unwind) return std::nullopt;
  const std::vector<std::uint8_t> opcodes =
      opcodes_of(cursor_at((word & inline_model) != 0 ? place : relative_target(place, word)));
  return interpret(ByteCursor(opcodes, file.byte_order(), file.path()));
}

}  // namespace proflens
