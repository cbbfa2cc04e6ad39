// symbol_table.h: named address ranges of code, from ELF, kallsyms or a JIT.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "support/address.h"

namespace proflens {

struct Symbol {
  // Without the Thumb bit.
  Address start;
  Address end;
  // As in the binary: mangled, with any clone suffix but no version. A PLT stub is "NAME@plt".
  std::string_view name;
  // The source file that the symbol table gives for a local symbol, if any.
  std::string_view file;
  bool is_plt_stub = false;
  bool is_thumb = false;
};

// Holds from `start` to the next row or the end of the symbol.
struct SymbolLine {
  Address start;
  std::string_view file;
  std::uint32_t line = 0;
};

class SymbolTable {
 public:
  SymbolTable() = default;
  // Takes symbols in any order; of aliases, the earliest wins. One with no size reaches to the next.
  // `storage` keeps their names alive. `lines` are in order of address; only a JIT gives them.
  SymbolTable(std::vector<Symbol> symbols, std::shared_ptr<const void> storage, std::vector<SymbolLine> lines = {});

  // The symbol that covers `address`, or null.
  [[nodiscard]] const Symbol* find(Address address) const;
  [[nodiscard]] const SymbolLine* line_at(const Symbol& symbol, Address address) const;
  // Sorted by address, with no overlaps.
  [[nodiscard]] std::span<const Symbol> symbols() const { return symbols_; }

 private:
  std::vector<Symbol> symbols_;
  // A copy that fits the processor's cache.
  std::vector<Address> starts_;
  std::vector<SymbolLine> lines_;
  std::shared_ptr<const void> storage_;
};

}  // namespace proflens
