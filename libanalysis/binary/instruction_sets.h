// instruction_sets.h: for each instruction set, the decoder of one instruction that may transfer control.
#pragma once

#include "binary/call_site.h"

namespace proflens {

// `code` begins at `at`. Empty for any other instruction, and for one that `code` does not hold whole.
using Decoder = std::optional<Transfer> (*)(Bytes code, Address at, const ElfFile& file);

std::optional<Transfer> decode_x86(Bytes code, Address at, const ElfFile& file);
std::optional<Transfer> decode_aarch64(Bytes code, Address at, const ElfFile& file);
std::optional<Transfer> decode_arm(Bytes code, Address at, const ElfFile& file);
std::optional<Transfer> decode_thumb(Bytes code, Address at, const ElfFile& file);
std::optional<Transfer> decode_powerpc(Bytes code, Address at, const ElfFile& file);

}  // namespace proflens
