// raw_profile.h: a profile whose stacks are still addresses, between a reader and the symbolizer.
#pragma once

#include <memory>
#include <vector>

#include "binary/binary.h"
#include "model/profile.h"
#include "unwind/frame_kind.h"

namespace proflens {

class UnwindTable;

using RawFrameId = Id<struct RawFrameTag>;

enum class ModuleKind : std::uint8_t { user, kernel, kernel_module, jit };

// What names a module's addresses: a binary, a table of symbols, both or neither.
struct ModuleCode {
  ModuleKind kind = ModuleKind::user;
  std::shared_ptr<const Binary> binary;
  // For code with no ELF file, such as kallsyms and JIT maps. Used where there is no binary.
  std::shared_ptr<const SymbolTable> symbols;
  // That of the binary, if the reader has made it.
  std::shared_ptr<const UnwindTable> unwind_table;

  [[nodiscard]] const SymbolTable* symbol_table() const { return binary ? &binary->symbols() : symbols.get(); }
};

struct RawFrame {
  // None for an address that nothing was mapped at, and for kinds that have no address.
  ModuleId module;
  FrameKind kind = FrameKind::instruction;
  Origin origin = Origin::recorded;
  // In the terms of the module's ModuleCode; a file offset if it has none.
  Address address;

  // A return address may lie past the end of the calling function.
  [[nodiscard]] Address lookup_address() const { return kind == FrameKind::return_address ? address - 1 : address; }
  [[nodiscard]] bool has_code() const { return kind == FrameKind::instruction || kind == FrameKind::return_address; }
  [[nodiscard]] bool is_evidence() const { return kind >= FrameKind::link_register; }
  bool operator==(const RawFrame&) const = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const RawFrame& frame) {
    const auto tags = static_cast<std::uint64_t>(frame.kind) << 40 | static_cast<std::uint64_t>(frame.origin) << 32;
    return Hash::combine(std::move(hash), frame.address, tags | frame.module.index());
  }
};

using RawStackTable = PrefixTree<StackId, RawFrameId>;

struct RawProfile {
  // Complete but for files, functions, locations and stacks. The stack ids of its samples refer to `stacks` below.
  Profile profile;
  // One for each of profile.modules.
  IdVector<ModuleId, ModuleCode> code;
  IdVector<RawFrameId, RawFrame> frames;
  RawStackTable stacks;

  // Taken branches that may be calls. Those that land on the start of a function become the profile's arcs.
  struct Branch {
    RawFrameId from;
    RawFrameId to;
    std::uint64_t count = 0;
  };
  std::vector<Branch> branches;

  // How each event's stacks were limited. Empty if the input does not say.
  struct Limits {
    std::uint32_t frames = 0;
    std::uint32_t dump_bytes = 0;
    // What nearly all of the cut stacks would have needed, as far as can be told.
    std::uint64_t needed_dump_bytes = 0;
  };
  IdVector<MetricId, Limits> limits;

  // Only for stitching. Sample i's unwound frames, outermost first, have the stack pointers from
  // first_stack_pointer[i] up to first_stack_pointer[i + 1].
  std::vector<ProcessAddress> stack_pointers;
  std::vector<std::size_t> first_stack_pointer;
};

}  // namespace proflens
