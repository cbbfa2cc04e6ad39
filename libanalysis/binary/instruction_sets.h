// instruction_sets.h: for each instruction set, the decoder of one instruction that may transfer control.
#pragma once

#include "binary/call_site.h"

namespace proflens {

// `code` begins at `at`. Empty for any other instruction, and for one that `code` does not hold whole.
using Decoder = std::optional<Transfer> (*)(Bytes code, Address at, const ElfFile& file);

std::optional<Transfer> decode_x86(Bytes code, Address at, const ElfFile& file);
// Rules out most bytes at little cost.
[[nodiscard]] constexpr bool may_be_x86_transfer(std::uint8_t first, std::uint8_t second) {
  switch (first) {
    case 0xff:
      return (second & 0x38) == 0x10 || (second & 0x38) == 0x20;
    case 0x0f:
      return (second & 0xf0) == 0x80;
    default:
      return first == 0xe8 || first == 0xe9 || first == 0xeb || first == 0xc2 || first == 0xc3 ||
             (first & 0xf0) == 0x70;
  }
}
std::optional<Transfer> decode_aarch64(Bytes code, Address at, const ElfFile& file);
std::optional<Transfer> decode_arm(Bytes code, Address at, const ElfFile& file);
std::optional<Transfer> decode_thumb(Bytes code, Address at, const ElfFile& file);
std::optional<Transfer> decode_powerpc(Bytes code, Address at, const ElfFile& file);

}  // namespace proflens
