#include "binary/instruction_sets.h"

namespace proflens {
namespace {

using enum Transfer::Action;

constexpr std::uint64_t sign_extend(std::uint64_t value, int bits) {
  const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
  return ((value & (2 * sign - 1)) ^ sign) - sign;
}

Transfer direct(Transfer::Action action, Address at, std::size_t size, Address target) {
  return {action, Transfer::Target::direct, target, at, at + size};
}

Transfer indirect(Transfer::Action action, Address at, std::size_t size) {
  return {action, Transfer::Target::unknown, {}, at, at + size};
}

// Both ARM architectures keep their instructions little-endian, whatever the order of their data.
template <class Integer>
Integer little(Bytes code, std::size_t offset = 0) {
  return load<Integer>(code.data() + offset, std::endian::little);
}

// Opcode FF: a call or jump through a register or memory.
std::optional<Transfer> decode_x86_indirect(Bytes code, Address at, const ElfFile& file) {
  const unsigned mode = code[1] >> 6;
  const unsigned operation = code[1] >> 3 & 7;
  const unsigned operand = code[1] & 7;
  if (operation != 2 && operation != 4) return std::nullopt;
  const bool has_index_byte = mode != 3 && operand == 4;
  if (has_index_byte && code.size() < 3) return std::nullopt;
  const bool has_no_base = mode == 0 && (has_index_byte ? code[2] & 7U : operand) == 5;
  const std::size_t size = 2 + (has_index_byte ? 1 : 0) + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
  if (code.size() < size) return std::nullopt;
  Transfer transfer = indirect(operation == 2 ? call : jump, at, size);
  if (has_no_base && !has_index_byte) {
    const auto displacement = little<std::uint32_t>(code, 2);
    transfer.target = Transfer::Target::slot;
    transfer.address =
        file.architecture() == Architecture::x86 ? Address(displacement) : transfer.end + sign_extend(displacement, 32);
  }
  return transfer;
}

}  // namespace

std::optional<Transfer> decode_x86(Bytes code, Address at, const ElfFile& file) {
  const auto relative = [&](Transfer::Action action, std::size_t size,
                            std::size_t operand_size) -> std::optional<Transfer> {
    if (code.size() < size) return std::nullopt;
    const std::uint64_t offset =
        operand_size == 1 ? sign_extend(code[1], 8) : sign_extend(little<std::uint32_t>(code, size - 4), 32);
    return direct(action, at, size, at + size + offset);
  };
  if (code.empty()) return std::nullopt;
  if (code[0] == 0xc3 || code[0] == 0xc2) return indirect(leave, at, 1);
  if (code.size() < 2) return std::nullopt;
  if (code[0] == 0xe8) return relative(call, 5, 4);
  if (code[0] == 0xe9) return relative(jump, 5, 4);
  if (code[0] == 0xeb || (code[0] & 0xf0) == 0x70) return relative(jump, 2, 1);
  if (code[0] == 0x0f && (code[1] & 0xf0) == 0x80) return relative(jump, 6, 4);
  if (code[0] == 0xff) return decode_x86_indirect(code, at, file);
  return std::nullopt;
}

std::optional<Transfer> decode_aarch64(Bytes code, Address at, const ElfFile& /*file*/) {
  if (code.size() < 4) return std::nullopt;
  const auto word = little<std::uint32_t>(code);
  // B and BL; B.cond, CBZ and CBNZ; TBZ and TBNZ.
  if ((word & 0x7c000000) == 0x14000000) return direct(word >> 31 ? call : jump, at, 4, at + sign_extend(word, 26) * 4);
  if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
    return direct(jump, at, 4, at + sign_extend(word >> 5, 19) * 4);
  if ((word & 0x7e000000) == 0x36000000) return direct(jump, at, 4, at + sign_extend(word >> 5, 14) * 4);
  // BR, BLR and RET, each also with pointer authentication.
  if ((word & 0xfe9ff000) != 0xd61f0000) return std::nullopt;
  const unsigned operation = word >> 21 & 3;
  return indirect(operation == 0 ? jump : operation == 1 ? call : leave, at, 4);
}

std::optional<Transfer> decode_arm(Bytes code, Address at, const ElfFile& /*file*/) {
  if (code.size() < 4) return std::nullopt;
  const auto word = little<std::uint32_t>(code);
  if ((word & 0x0e000000) == 0x0a000000) {
    const Address target = at + 8 + sign_extend(word, 24) * 4;
    const bool bit24 = (word >> 24 & 1) != 0;
    // BLX has no condition, and its bit 24 adds a halfword.
    if (word >> 28 == 0xf) return direct(call, at, 4, target + (bit24 ? 2 : 0));
    return direct(bit24 ? call : jump, at, 4, target);
  }
  if ((word & 0x0ffffff0) == 0x012fff30) return indirect(call, at, 4);
  if ((word & 0x0ffffff0) == 0x012fff10) return indirect((word & 15) == 14 ? leave : jump, at, 4);
  // POP with the program counter, and any other load into it.
  if ((word & 0x0fff8000) == 0x08bd8000 || (word & 0x0fffffff) == 0x049df004) return indirect(leave, at, 4);
  if ((word & 0x0c10f000) == 0x0410f000 && word >> 28 != 0xf) return indirect(jump, at, 4);
  return std::nullopt;
}

std::optional<Transfer> decode_thumb(Bytes code, Address at, const ElfFile& /*file*/) {
  if (code.size() < 2) return std::nullopt;
  const std::uint32_t first = little<std::uint16_t>(code);
  if ((first & 0xff87) == 0x4780) return indirect(call, at, 2);
  if ((first & 0xff87) == 0x4700) return indirect(first == 0x4770 ? leave : jump, at, 2);
  if ((first & 0xff00) == 0xbd00) return indirect(leave, at, 2);
  if ((first & 0xf800) == 0xe000) return direct(jump, at, 2, at + 4 + sign_extend(first, 11) * 2);
  if (code.size() < 4) return std::nullopt;
  const std::uint32_t second = little<std::uint16_t>(code, 2);
  if ((first == 0xe8bd && (second & 0x8000) != 0) || (first == 0xf85d && second == 0xfb04))
    return indirect(leave, at, 4);
  if ((first & 0xf800) != 0xf000 || (second & 0x8000) == 0) return std::nullopt;

  const std::uint32_t sign = first >> 10 & 1;
  const std::uint32_t j1 = second >> 13 & 1;
  const std::uint32_t j2 = second >> 11 & 1;
  const std::uint32_t low = (second & 0x7ff) << 1;
  if ((second & 0x5000) == 0) {
    if ((first & 0x0380) == 0x0380) return std::nullopt;
    return direct(jump, at, 4, at + 4 + sign_extend(sign << 20 | j2 << 19 | j1 << 18 | (first & 0x3f) << 12 | low, 21));
  }
  const std::uint64_t offset =
      sign_extend(sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 | (first & 0x3ff) << 12 | low, 25);
  // BLX goes to ARM code, and counts from an aligned address.
  if ((second & 0x5000) == 0x4000) return direct(call, at, 4, Address((at.value + 4) & ~std::uint64_t{3}) + offset);
  return direct((second & 0x4000) != 0 ? call : jump, at, 4, at + 4 + offset);
}

std::optional<Transfer> decode_powerpc(Bytes code, Address at, const ElfFile& file) {
  if (code.size() < 4) return std::nullopt;
  const auto word = load<std::uint32_t>(code.data(), file.byte_order());
  const Transfer::Action action = (word & 1) != 0 ? call : jump;
  const Address base = (word & 2) != 0 ? Address() : at;
  if (word >> 26 == 18) return direct(action, at, 4, base + sign_extend(word & ~3U, 26));
  if (word >> 26 == 16) return direct(action, at, 4, base + sign_extend(word & ~3U, 16));
  // Through the count register, and through the link register.
  if ((word & 0xfc0007fe) == 0x4c000420) return indirect(action, at, 4);
  if ((word & 0xfc0007fe) == 0x4c000020) return indirect(action == call ? call : leave, at, 4);
  return std::nullopt;
}

}  // namespace proflens
