// symbol_table.h: named address ranges of code, from ELF, kallsyms or a JIT.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "support/address_order.h"
#include "support/bytes.h"
#include "support/prefetch.h"

namespace proflens {

// A name in an ELF string table. Most are never read, so the search for their end is put off.
struct UnreadName {
  // From the name's first byte to the table's last.
  std::string_view rest_of_table;

  // Without a version.
  [[nodiscard]] std::string_view read() const {
    const std::string_view versioned = text_before_nul(as_bytes(rest_of_table));
    return versioned.substr(0, versioned.find('@'));
  }
};

// Packed, since a large program has hundreds of thousands. It refers to the text of its name and file.
class Symbol {
 public:
  Symbol() = default;
  Symbol(Address from, Address to, std::string_view name)
      : start(from), end(to), name_bytes_(std::min<std::size_t>(name.size(), UINT32_MAX)), name_(name.data()) {}
  Symbol(Address from, Address to, UnreadName name) : Symbol(from, to, name.rest_of_table) { is_name_unread_ = true; }

  // As in the binary: mangled, with any clone suffix but no version. A PLT stub is "NAME@plt".
  [[nodiscard]] std::string_view name() const {
    const std::string_view text(name_, name_bytes_);
    return is_name_unread_ ? UnreadName{text}.read() : text;
  }
  void prefetch_name() const {
    prefetch(name_, 0);
    prefetch(name_, cache_line);
  }
  // The source file that the symbol table gives for a local symbol, if any.
  [[nodiscard]] std::string_view file() const { return {file_, file_bytes_}; }
  void set_file(std::string_view path) {
    file_ = path.data();
    file_bytes_ = std::min<std::size_t>(path.size(), UINT16_MAX);
  }

  // Without the Thumb bit.
  Address start;
  Address end;
  bool is_plt_stub : 1 = false;
  bool is_thumb : 1 = false;

 private:
  bool is_name_unread_ : 1 = false;
  std::uint16_t file_bytes_ = 0;
  std::uint32_t name_bytes_ = 0;
  const char* name_ = nullptr;
  const char* file_ = nullptr;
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

  // For a list of which little will be asked. read_piece(i) gives the symbols from starts[i] to the next start.
  [[nodiscard]] static SymbolTable in_pieces(std::vector<Address> starts,
                                             std::function<SymbolTable(std::size_t)> read_piece);

  // The symbol that covers `address`, or null.
  [[nodiscard]] const Symbol* find(Address address) const;
  // The same for each of many. The symbols' names are fetched into the cache.
  [[nodiscard]] std::vector<const Symbol*> find_all(std::span<const Address> addresses) const;
  [[nodiscard]] const SymbolLine* line_at(const Symbol& symbol, Address address) const;
  // Sorted by address, with no overlaps. Empty for a table in pieces.
  [[nodiscard]] std::span<const Symbol> symbols() const { return symbols_; }

 private:
  struct Pieces;

  std::vector<Symbol> symbols_;
  AddressIndex index_;
  std::vector<SymbolLine> lines_;
  std::shared_ptr<const void> storage_;
  std::shared_ptr<const Pieces> pieces_;
};

}  // namespace proflens
