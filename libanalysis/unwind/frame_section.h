// frame_section.h: finds the frame description for an address in .eh_frame or .debug_frame.
#pragma once

#include <vector>

#include "binary/elf_file.h"
#include "binary/lazy.h"
#include "support/address_order.h"
#include "support/byte_cursor.h"
#include "unwind/unwind_rule.h"

namespace proflens {

// A frame description entry, with what it takes from its common entry.
struct FrameDescription {
  CodeRange range;
  std::uint64_t code_alignment = 1;
  std::int64_t data_alignment = 1;
  std::uint64_t return_column = 0;
  bool is_signal_frame = false;
  Bytes initial_instructions;
  Bytes instructions;
};

class FrameSection {
 public:
  enum class Kind { eh_frame, debug_frame };
  // What a look-up reads. Each tells where the next is.
  enum class Depth { index, table, description };

  // Nothing is read until the first look-up. `file` may be null.
  FrameSection(const ElfFile* file, Kind kind) : file_(file), kind_(kind) {}

  // Asks for memory that find() will read.
  void prepare(Address address, Depth depth) const;
  // Throws an Error if the entry is damaged. Safe to call from several threads.
  [[nodiscard]] std::optional<FrameDescription> find(Address address) const;

 private:
  struct Entry {
    Address start;
    std::uint64_t offset;
  };
  struct Contents {
    Bytes bytes;
    Address address;
    // The sorted table of .eh_frame_hdr, searched in place; or else one of our own.
    Bytes table;
    Address table_base;
    std::endian byte_order = std::endian::native;
    std::vector<Entry> own_table;
    AddressIndex index;
  };

  // False if there is no file.
  bool is_open() const;
  void open() const;
  void use_header(const Segment& header) const;
  void build_table() const;
  [[nodiscard]] Entry entry_at(std::size_t row) const;
  [[nodiscard]] std::optional<std::uint64_t> offset_for(Address address) const;
  // Empty for a common entry or a terminator. Leaves `cursor` at the next entry.
  [[nodiscard]] std::optional<FrameDescription> parse(ByteCursor& cursor) const;
  // Returns how the descriptions encode addresses, and whether they have augmentation data.
  std::pair<std::uint8_t, bool> parse_common(ByteCursor cursor, FrameDescription& description) const;
  // The cursor's file offset is taken as the address of its bytes.
  [[nodiscard]] Address read_pointer(ByteCursor& cursor, std::uint8_t encoding) const;

  const ElfFile* file_;
  Kind kind_;
  Lazy<bool> opened_;
  mutable Contents contents_;
};

}  // namespace proflens
