// function_symbols.h: chooses from ELF symbol tables one name and one range for each function.
#pragma once

#include "binary/elf_tables.h"
#include "binary/plt_stubs.h"
#include "binary/symbol_table.h"

namespace proflens {

struct SymbolSource {
  ElfSymbols symbols;
  // Whether it lists local functions too, so that a symbol with no size can be taken to reach the next.
  bool is_complete = false;
};

// Where the code of a symbol begins; none unless it is a function or a label in code.
[[nodiscard]] std::optional<Address> code_address(const ElfFile& image, const ElfSymbol& symbol);

// The table refers to the files' own bytes.
[[nodiscard]] SymbolTable function_symbols(const ElfFile& image, std::span<const SymbolSource> sources,
                                           const GotSlots& slots);

}  // namespace proflens
