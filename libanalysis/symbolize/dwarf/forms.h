// forms.h: how DWARF encodes lengths and attribute values.
#pragma once

#include <optional>

#include "support/byte_cursor.h"

namespace proflens::dwarf {

struct Encoding {
  std::uint16_t version = 0;
  std::uint8_t address_size = 0;
  std::uint8_t offset_size = 0;

  auto operator<=>(const Encoding&) const = default;
};

// What a value's number means, whichever form holds it.
enum class Meaning : std::uint8_t {
  other,
  constant,
  address,
  address_index,
  range_list_index,
  // Of a string: its position under the cursor that read it, in a string section, or in the table of offsets.
  inline_string,
  string_offset,
  line_string_offset,
  supplement_string_offset,
  string_index,
  // Of an entry: in its unit, in .debug_info, or in that of the supplementary file.
  unit_reference,
  section_reference,
  supplement_reference,
};

struct Value {
  std::uint64_t number;
  Meaning meaning;
};

struct Form {
  enum class Storage : std::uint8_t { fixed, uleb, sleb, string, block, indirect, unknown };

  Storage storage = Storage::unknown;
  // In bytes. Of a block, that of its length, or 0 for a ULEB128.
  std::uint8_t size = 0;
  Meaning meaning = Meaning::other;
};

[[nodiscard]] Form form_of(std::uint64_t code, Encoding encoding);

[[nodiscard]] Value read_rare_value(ByteCursor& cursor, Form form, Encoding encoding);

inline Value read_value(ByteCursor& cursor, Form form, Encoding encoding) {
  if (form.storage == Form::Storage::fixed) {
    if (form.size == 4) return {cursor.u32(), form.meaning};
    if (form.size == 1) return {cursor.u8(), form.meaning};
    if (form.size == 8) return {cursor.u64(), form.meaning};
    if (form.size == 2) return {cursor.u16(), form.meaning};
  }
  if (form.storage == Form::Storage::uleb) return {cursor.uleb128(), form.meaning};
  return read_rare_value(cursor, form, encoding);
}

// Reads the length that begins a unit or a table, sets `offset_size`, and returns the position of its end.
[[nodiscard]] std::uint64_t read_extent(ByteCursor& cursor, std::uint8_t& offset_size);

}  // namespace proflens::dwarf
