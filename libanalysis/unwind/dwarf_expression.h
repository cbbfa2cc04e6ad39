// dwarf_expression.h: evaluates the DWARF expressions that unwind rules use.
#pragma once

#include "unwind/registers.h"

namespace proflens {

struct Evaluated {
  std::optional<std::uint64_t> value;
  // There is no value because it lies past the end of the dump.
  bool beyond_dump = false;
};

// `pushed` starts on the stack. On x86, `registers` holds the program counter in its return address column.
[[nodiscard]] Evaluated evaluate(Bytes expression, std::optional<std::uint64_t> pushed, const Registers& registers,
                                 const StackDump& dump);

[[nodiscard]] inline Evaluated read_stack(const StackDump& dump, std::uint64_t address) {
  return dump.holds(address) ? Evaluated{dump.word_at(address)} : Evaluated{std::nullopt, address >= dump.start};
}

}  // namespace proflens
