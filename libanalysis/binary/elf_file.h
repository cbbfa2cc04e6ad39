// elf_file.h: one ELF file of any class and byte order. Safe to share between threads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/architecture.h"
#include "support/address.h"
#include "support/byte_cursor.h"
#include "support/sparse_reader.h"

namespace proflens {

struct Segment {
  // PT_LOAD, PT_GNU_EH_FRAME, ...
  std::uint32_t type = 0;
  bool executable = false;
  Address address;
  std::uint64_t memory_size = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t file_size = 0;
};

struct Section {
  std::string_view name;
  Address address;
  // In memory. `stored` is empty if the file has no bytes for the section.
  std::uint64_t size = 0;
  Bytes stored;
  bool compressed = false;
  bool executable = false;
  // SHT_SYMTAB, SHT_RELA, ..., and the two numbers whose meaning depends on it.
  std::uint32_t type = 0;
  std::uint32_t link = 0;
  std::uint32_t info = 0;
};

class ElfFile {
 public:
  // A kernel module has no addresses of its own. Its code is laid out from here, as the kernel would lay it out.
  static constexpr Address relocatable_base{0x100000};

  // Both throw an Error if the file is not ELF or its headers are damaged. The file may be gzip, xz or zstd compressed.
  [[nodiscard]] static std::shared_ptr<const ElfFile> open(const std::string& path);
  [[nodiscard]] static std::shared_ptr<const ElfFile> from_memory(std::string contents, std::string name);
  ~ElfFile();

  [[nodiscard]] const std::string& path() const;
  [[nodiscard]] Architecture architecture() const;
  // 4 or 8.
  [[nodiscard]] std::size_t pointer_size() const;
  [[nodiscard]] std::endian byte_order() const;
  // In hexadecimal; empty if it has none.
  [[nodiscard]] const std::string& build_id() const;
  // A program, as opposed to a library; PIE or not.
  [[nodiscard]] bool is_program() const;
  [[nodiscard]] bool is_position_independent() const;
  [[nodiscard]] bool is_relocatable() const;
  [[nodiscard]] Address entry_point() const;
  // The value of a DT_ tag.
  [[nodiscard]] std::optional<std::uint64_t> dynamic_value(std::uint64_t tag) const;

  [[nodiscard]] const std::vector<Segment>& segments() const;
  [[nodiscard]] const std::vector<Section>& sections() const;
  [[nodiscard]] const Section* section(std::string_view name) const;
  [[nodiscard]] const Section* section_of_type(std::uint32_t type) const;
  // Inflated on first use, and kept. Empty if the section is absent or damaged. ".debug_x" also finds ".zdebug_x".
  [[nodiscard]] Bytes contents(std::string_view section_name) const;
  [[nodiscard]] Bytes contents(const Section& section) const;
  // For bytes that come straight from the file.
  [[nodiscard]] SparseReader sparse_reader() const;
  // Takes bytes that came straight from the file out of this process's memory. They stay readable.
  void release(Bytes part) const;
  // The same for the whole file, and for sections that were too large to inflate in memory.
  void release_all() const;
  // False for a separate debug file, which has only the addresses of the code.
  [[nodiscard]] bool has_code_bytes() const;
  [[nodiscard]] bool has_dwarf() const;
  [[nodiscard]] Bytes file_bytes() const;

  // The address that a file offset is loaded at; an executable segment wins where two share a page.
  [[nodiscard]] std::optional<Address> address_of_offset(std::uint64_t file_offset) const;
  // The file's bytes from `address` to the end of its loaded segment; empty if there are none.
  [[nodiscard]] Bytes bytes_at(Address address) const;
  [[nodiscard]] bool is_code(Address address) const;
  [[nodiscard]] ByteCursor cursor(Bytes bytes) const { return {bytes, byte_order(), path()}; }

 private:
  struct Parsed;
  explicit ElfFile(std::unique_ptr<Parsed> parsed);

  std::unique_ptr<Parsed> parsed_;
};

// The GNU build-id among a run of ELF notes, in hexadecimal; empty if there is none.
[[nodiscard]] std::string build_id_in_notes(Bytes notes, std::endian order);

}  // namespace proflens
