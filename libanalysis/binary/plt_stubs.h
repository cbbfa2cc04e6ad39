// plt_stubs.h: the stubs through which a binary calls into libraries, and the GOT slots that they jump through.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace proflens {

// What the dynamic linker stores in a slot: a symbol's address, or the choice of an indirect function's resolver.
struct SlotTarget {
  UnreadName symbol;
  Address resolver;
};
using GotSlots = absl::flat_hash_map<Address, SlotTarget>;

[[nodiscard]] GotSlots read_got_slots(const ElfFile& image);

struct PltStub {
  Address start;
  Address end;
  Address slot;
  bool is_thumb = false;
};

// Decodes the stubs, since each linker orders and sizes them in its own way. Each one's slot is in `slots`.
[[nodiscard]] std::vector<PltStub> find_plt_stubs(const ElfFile& image, const GotSlots& slots);

}  // namespace proflens
