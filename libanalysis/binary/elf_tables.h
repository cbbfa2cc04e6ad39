// elf_tables.h: the rows of an ELF file's symbol and relocation tables.
#pragma once

#include <elf.h>

#include "binary/elf_file.h"
#include "binary/elf_headers.h"
#include "binary/symbol_table.h"
#include "support/prefetch.h"

namespace proflens {

struct ElfSymbol {
  // With the Thumb bit. In a kernel module, where ElfFile places it.
  std::uint64_t value = 0;
  std::uint64_t size = 0;
  // Null if the symbol is undefined or absolute.
  const Section* section = nullptr;
  std::uint32_t name_offset = 0;
  // STT_FUNC, ...
  std::uint8_t type = 0;
  // STB_LOCAL, ...
  std::uint8_t binding = 0;
  bool is_hidden = false;
};

class ElfSymbols {
 public:
  ElfSymbols() = default;
  // A null table has no rows.
  ElfSymbols(const ElfFile& file, const Section* table);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] ElfSymbol operator[](std::size_t index) const;
  [[nodiscard]] UnreadName unread_name(const ElfSymbol& symbol) const {
    return {as_text(names_.subspan(std::min<std::size_t>(symbol.name_offset, names_.size())))};
  }
  [[nodiscard]] std::string_view name(const ElfSymbol& symbol) const { return unread_name(symbol).read(); }
  void prefetch_row(std::size_t index) const { prefetch(rows_.data(), index * (wide_ ? 24 : 16)); }
  void prefetch_name(const ElfSymbol& symbol) const {
    prefetch(names_.data(), symbol.name_offset);
    prefetch(names_.data(), symbol.name_offset + cache_line);
  }
  // Whether the symbol is kept only for programs that were linked long ago.
  [[nodiscard]] bool is_old_version(std::size_t index) const;

 private:
  Bytes rows_;
  Bytes names_;
  Bytes versions_;
  std::span<const Section> sections_;
  std::size_t size_ = 0;
  std::endian order_ = std::endian::native;
  bool wide_ = false;
  bool relocatable_ = false;
};

inline ElfSymbol ElfSymbols::operator[](std::size_t index) const {
  if (index >= size_) return {};
  const std::uint8_t* row = rows_.data() + index * (wide_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  const std::uint8_t* flags = row + (wide_ ? offsetof(Elf64_Sym, st_info) : offsetof(Elf32_Sym, st_info));
  ElfSymbol symbol;
  symbol.name_offset = load<std::uint32_t>(row, order_);
  symbol.value = wide_ ? load<std::uint64_t>(row + 8, order_) : load<std::uint32_t>(row + 4, order_);
  symbol.size = wide_ ? load<std::uint64_t>(row + 16, order_) : load<std::uint32_t>(row + 8, order_);
  symbol.type = ELF64_ST_TYPE(flags[0]);
  symbol.binding = ELF64_ST_BIND(flags[0]);
  symbol.is_hidden = ELF64_ST_VISIBILITY(flags[1]) != STV_DEFAULT;
  const auto section = load<std::uint16_t>(flags + 2, order_);
  if (section != SHN_UNDEF && section < SHN_LORESERVE && section < sections_.size()) {
    symbol.section = &sections_[section];
    if (relocatable_) symbol.value += symbol.section->address.value;
  }
  return symbol;
}

struct Relocation {
  std::uint64_t offset = 0;
  std::uint32_t type = 0;
  std::uint32_t symbol = 0;
  // None if it is stored at the place to relocate.
  std::optional<std::uint64_t> addend;
};

class Relocations {
 public:
  // A section of any other type has no rows.
  Relocations(const ElfFile& file, const Section& table);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Relocation operator[](std::size_t index) const {
    ByteCursor row(rows_.subspan(index * row_size_, row_size_), order_, {});
    Relocation relocation{row.word(word_size_)};
    const std::uint64_t info = row.word(word_size_);
    relocation.type = word_size_ == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
    relocation.symbol = word_size_ == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
    if (!row.at_end()) relocation.addend = row.word(word_size_);
    return relocation;
  }
  [[nodiscard]] const ElfSymbols& symbols() const { return symbols_; }

 private:
  ElfSymbols symbols_;
  Bytes rows_;
  std::size_t size_ = 0;
  std::endian order_;
  std::size_t word_size_;
  std::size_t row_size_;
};

// Fills in the addresses and offsets that a kernel module's debug section leaves open.
void apply_relocations(const ElfFile& file, const Section& table, std::span<std::uint8_t> contents);

}  // namespace proflens
