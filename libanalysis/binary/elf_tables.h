// elf_tables.h: the rows of an ELF file's symbol and relocation tables.
#pragma once

#include "binary/elf_file.h"
#include "binary/elf_headers.h"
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
  // Without a version.
  [[nodiscard]] std::string_view name(const ElfSymbol& symbol) const {
    const std::string_view versioned = string_at(names_, symbol.name_offset);
    return versioned.substr(0, versioned.find('@'));
  }
  void prefetch_row(std::size_t index) const { prefetch(rows_.data(), index * (wide_ ? 24 : 16)); }
  void prefetch_name(std::uint32_t name_offset) const {
    prefetch(names_.data(), name_offset);
    prefetch(names_.data(), name_offset + cache_line);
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

  [[nodiscard]] std::size_t size() const { return rows_.size() / row_size_; }
  [[nodiscard]] Relocation operator[](std::size_t index) const;
  [[nodiscard]] const ElfSymbols& symbols() const { return symbols_; }

 private:
  const ElfFile& file_;
  ElfSymbols symbols_;
  Bytes rows_;
  std::size_t row_size_;
};

// Fills in the addresses and offsets that a kernel module's debug section leaves open.
void apply_relocations(const ElfFile& file, const Section& table, std::span<std::uint8_t> contents);

}  // namespace proflens
