// elf_headers.h: the file, program and section headers of an ELF file, whatever its class and byte order.
#pragma once

#include "binary/elf_file.h"

namespace proflens {

struct ElfHeaders {
  // ET_EXEC, ET_DYN, ...
  std::uint16_t type = 0;
  Architecture architecture = Architecture::other;
  std::size_t pointer_size = 0;
  std::endian byte_order = std::endian::little;
  Address entry_point;
  std::vector<Segment> segments;
  std::vector<Section> sections;
};

// Throws an Error that names `path`. A damaged section table only leaves `sections` empty.
[[nodiscard]] ElfHeaders read_elf_headers(Bytes file, const std::string& path);

// Empty unless all of the part is there.
[[nodiscard]] inline Bytes part_of(Bytes bytes, std::uint64_t offset, std::uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.subspan(offset, size) : Bytes();
}

// The text at `offset` in a table of NUL-terminated strings; empty if that is outside it.
[[nodiscard]] inline std::string_view string_at(Bytes table, std::uint64_t offset) {
  return offset < table.size() ? text_before_nul(table.subspan(offset)) : std::string_view();
}

}  // namespace proflens
