#include "binary/elf_headers.h"

#include <llvm/Object/ELF.h>

namespace proflens {
namespace {

namespace elf = llvm::ELF;

Architecture architecture_of(unsigned machine) {
  switch (machine) {
    case elf::EM_X86_64:
      return Architecture::x86_64;
    case elf::EM_386:
      return Architecture::x86;
    case elf::EM_AARCH64:
      return Architecture::aarch64;
    case elf::EM_ARM:
      return Architecture::arm;
    case elf::EM_PPC:
      return Architecture::powerpc;
    case elf::EM_PPC64:
      return Architecture::powerpc64;
    default:
      return Architecture::other;
  }
}

template <class Value>
Value required(llvm::Expected<Value> value, const std::string& path) {
  if (!value) throw file_error(path, "damaged ELF file: " + llvm::toString(value.takeError()));
  return std::move(*value);
}

// The kernel packs a module's code in section order, and keeps the code that it frees after loading apart.
void place_module_section(Section& section, std::uint64_t alignment, Address& next, ElfHeaders& headers,
                          std::uint64_t file_offset) {
  section.executable = section.executable && !section.name.starts_with(".init");
  if (!section.executable) return;
  section.address = Address(llvm::alignTo(next.value, std::max<std::uint64_t>(alignment, 1)));
  next = section.address + section.size;
  headers.segments.push_back({elf::PT_LOAD, true, section.address, section.size, file_offset, section.stored.size()});
}

template <class Layout>
void read_sections(const llvm::object::ELFFile<Layout>& parsed, Bytes file, ElfHeaders& headers) {
  if (parsed.getHeader().e_shoff % sizeof(typename Layout::uint) != 0) return;
  const auto table = llvm::expectedToOptional(parsed.sections());
  if (!table || table->empty()) return;
  std::size_t names_index = parsed.getHeader().e_shstrndx;
  if (names_index == elf::SHN_XINDEX) names_index = table->front().sh_link;
  if (names_index >= table->size()) return;
  const Bytes names = part_of(file, (*table)[names_index].sh_offset, (*table)[names_index].sh_size);

  Address next_module_address = ElfFile::relocatable_base;
  headers.sections.reserve(table->size());
  for (const auto& header : *table) {
    Section section{string_at(names, header.sh_name), Address(header.sh_addr), header.sh_size};
    if (header.sh_type != elf::SHT_NOBITS) section.stored = part_of(file, header.sh_offset, header.sh_size);
    section.compressed = (header.sh_flags & elf::SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug");
    section.executable = (header.sh_flags & elf::SHF_EXECINSTR) != 0;
    section.type = header.sh_type;
    section.link = header.sh_link;
    section.info = header.sh_info;
    if (headers.type == elf::ET_REL) {
      place_module_section(section, header.sh_addralign, next_module_address, headers, header.sh_offset);
    }
    headers.sections.push_back(section);
  }
}

// ELFFile returns errors where ELFObjectFile would abort.
template <class Layout>
ElfHeaders read_as(Bytes file, std::endian order, const std::string& path) {
  const auto parsed = required(llvm::object::ELFFile<Layout>::create(as_text(file)), path);
  const auto& header = parsed.getHeader();
  ElfHeaders headers{header.e_type, architecture_of(header.e_machine), sizeof(typename Layout::uint), order,
                     Address(header.e_entry)};
  if (header.e_phoff % headers.pointer_size != 0)
    throw file_error(path, "damaged ELF file: misaligned program headers");
  for (const auto& segment : required(parsed.program_headers(), path)) {
    headers.segments.push_back({segment.p_type, (segment.p_flags & elf::PF_X) != 0, Address(segment.p_vaddr),
                                segment.p_memsz, segment.p_offset, segment.p_filesz});
  }
  read_sections(parsed, file, headers);
  return headers;
}

}  // namespace

ElfHeaders read_elf_headers(Bytes file, const std::string& path) {
  if (file.size() < elf::EI_NIDENT || !as_text(file).starts_with("\177ELF")) throw file_error(path, "not an ELF file");
  const bool wide = file[elf::EI_CLASS] == elf::ELFCLASS64;
  if (file[elf::EI_DATA] == elf::ELFDATA2MSB) {
    return wide ? read_as<llvm::object::ELF64BE>(file, std::endian::big, path)
                : read_as<llvm::object::ELF32BE>(file, std::endian::big, path);
  }
  return wide ? read_as<llvm::object::ELF64LE>(file, std::endian::little, path)
              : read_as<llvm::object::ELF32LE>(file, std::endian::little, path);
}

}  // namespace proflens
