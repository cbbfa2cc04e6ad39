#include "binary/elf_tables.h"

#include <elf.h>

namespace proflens {
namespace {

const Section* linked_section(const ElfFile& file, const Section& section) {
  return section.link != 0 && section.link < file.sections().size() ? &file.sections()[section.link] : nullptr;
}

// How many bytes a relocation sets to its symbol's address; 0 for every other kind.
std::size_t absolute_size(Architecture architecture, std::uint32_t type) {
  switch (architecture) {
    case Architecture::x86_64:
      return type == R_X86_64_64 ? 8 : type == R_X86_64_32 ? 4 : 0;
    case Architecture::aarch64:
      return type == R_AARCH64_ABS64 ? 8 : type == R_AARCH64_ABS32 ? 4 : 0;
    case Architecture::x86:
      return type == R_386_32 ? 4 : 0;
    case Architecture::arm:
      return type == R_ARM_ABS32 ? 4 : 0;
    case Architecture::powerpc:
    case Architecture::powerpc64:
      return type == R_PPC64_ADDR64 ? 8 : type == R_PPC_ADDR32 ? 4 : 0;
    case Architecture::other:
      break;
  }
  return 0;
}

}  // namespace

ElfSymbols::ElfSymbols(const ElfFile& file, const Section* table)
    : sections_(file.sections()),
      order_(file.byte_order()),
      wide_(file.pointer_size() == 8),
      relocatable_(file.is_relocatable()) {
  const Section* names = table ? linked_section(file, *table) : nullptr;
  if (!names) return;
  rows_ = table->stored;
  names_ = names->stored;
  size_ = rows_.size() / (wide_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  const Section* versions = table->type == SHT_DYNSYM ? file.section_of_type(SHT_GNU_versym) : nullptr;
  if (versions) versions_ = versions->stored;
}

bool ElfSymbols::is_old_version(std::size_t index) const {
  constexpr std::uint16_t not_default = 0x8000;
  if (index < versions_.size() / 2) return (load<std::uint16_t>(&versions_[2 * index], order_) & not_default) != 0;
  const std::string_view versioned = string_at(names_, (*this)[index].name_offset);
  const std::size_t at = versioned.find('@');
  return at != std::string_view::npos && !versioned.substr(at).starts_with("@@");
}

Relocations::Relocations(const ElfFile& file, const Section& table)
    : order_(file.byte_order()),
      word_size_(file.pointer_size()),
      row_size_(word_size_ * (table.type == SHT_RELA ? 3 : 2)) {
  if (table.type != SHT_RELA && table.type != SHT_REL) return;
  rows_ = table.stored;
  size_ = rows_.size() / row_size_;
  symbols_ = ElfSymbols(file, linked_section(file, table));
}

void apply_relocations(const ElfFile& file, const Section& table, std::span<std::uint8_t> contents) {
  const Relocations relocations(file, table);
  for (std::size_t index = 0; index < relocations.size(); ++index) {
    const Relocation relocation = relocations[index];
    const Bytes place = part_of(contents, relocation.offset, absolute_size(file.architecture(), relocation.type));
    if (place.empty()) continue;
    const std::uint64_t value = relocations.symbols()[relocation.symbol].value +
                                relocation.addend.value_or(file.cursor(place).word(place.size()));
    for (std::size_t byte = 0; byte < place.size(); ++byte) {
      const std::size_t at = file.byte_order() == std::endian::little ? byte : place.size() - 1 - byte;
      contents[relocation.offset + at] = static_cast<std::uint8_t>(value >> 8 * byte);
    }
  }
}

}  // namespace proflens
