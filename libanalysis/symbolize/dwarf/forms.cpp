#include "symbolize/dwarf/forms.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace proflens::dwarf {

using namespace llvm::dwarf;

namespace {

std::uint64_t read_number(ByteCursor& cursor, std::size_t size) {
  const Bytes bytes = cursor.take(size);
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < size; ++index) {
    number = number << 8 | bytes[cursor.byte_order() == std::endian::big ? index : size - 1 - index];
  }
  return number;
}

}  // namespace

Form form_of(std::uint64_t code, Encoding encoding) {
  using enum Meaning;
  using Storage = Form::Storage;
  const auto fixed = [](std::uint64_t size, Meaning meaning) {
    return Form{Storage::fixed, static_cast<std::uint8_t>(size), meaning};
  };
  const auto uleb = [](Meaning meaning) { return Form{Storage::uleb, 0, meaning}; };
  const std::uint8_t offset = encoding.offset_size;
  // clang-format off
  switch (code) {
    case DW_FORM_addr: return fixed(encoding.address_size, address);
    case DW_FORM_addrx: case DW_FORM_GNU_addr_index: return uleb(address_index);
    case DW_FORM_addrx1: case DW_FORM_addrx2: case DW_FORM_addrx3: case DW_FORM_addrx4:
      return fixed(code - DW_FORM_addrx1 + 1, address_index);
    case DW_FORM_implicit_const: case DW_FORM_flag_present: return fixed(0, constant);
    case DW_FORM_data1: case DW_FORM_flag: return fixed(1, constant);
    case DW_FORM_data2: return fixed(2, constant);
    case DW_FORM_data4: return fixed(4, constant);
    case DW_FORM_data8: return fixed(8, constant);
    case DW_FORM_data16: return fixed(16, other);
    case DW_FORM_sec_offset: return fixed(offset, constant);
    case DW_FORM_udata: return uleb(constant);
    case DW_FORM_sdata: return {Storage::sleb, 0, constant};
    case DW_FORM_rnglistx: return uleb(range_list_index);
    case DW_FORM_loclistx: return uleb(other);
    case DW_FORM_string: return {Storage::string, 0, inline_string};
    case DW_FORM_strp: return fixed(offset, string_offset);
    case DW_FORM_line_strp: return fixed(offset, line_string_offset);
    case DW_FORM_strp_sup: case DW_FORM_GNU_strp_alt: return fixed(offset, supplement_string_offset);
    case DW_FORM_strx: case DW_FORM_GNU_str_index: return uleb(string_index);
    case DW_FORM_strx1: case DW_FORM_strx2: case DW_FORM_strx3: case DW_FORM_strx4:
      return fixed(code - DW_FORM_strx1 + 1, string_index);
    case DW_FORM_ref1: case DW_FORM_ref2: case DW_FORM_ref4: case DW_FORM_ref8:
      return fixed(1U << (code - DW_FORM_ref1), unit_reference);
    case DW_FORM_ref_udata: return uleb(unit_reference);
    case DW_FORM_ref_addr: return fixed(encoding.version == 2 ? encoding.address_size : offset, section_reference);
    case DW_FORM_GNU_ref_alt: return fixed(offset, supplement_reference);
    case DW_FORM_ref_sup4: return fixed(4, supplement_reference);
    case DW_FORM_ref_sup8: return fixed(8, supplement_reference);
    case DW_FORM_ref_sig8: return fixed(8, other);
    case DW_FORM_block: case DW_FORM_exprloc: return {Storage::block, 0};
    case DW_FORM_block1: return {Storage::block, 1};
    case DW_FORM_block2: return {Storage::block, 2};
    case DW_FORM_block4: return {Storage::block, 4};
    case DW_FORM_indirect: return {Storage::indirect};
    default: return {};
  }
  // clang-format on
}

Value read_rare_value(ByteCursor& cursor, Form form, Encoding encoding) {
  while (form.storage == Form::Storage::indirect) form = form_of(cursor.uleb128(), encoding);
  const std::uint64_t position = cursor.position();
  switch (form.storage) {
    case Form::Storage::fixed:
      return {read_number(cursor, form.size), form.meaning};
    case Form::Storage::uleb:
      return {cursor.uleb128(), form.meaning};
    case Form::Storage::sleb:
      return {static_cast<std::uint64_t>(cursor.sleb128()), form.meaning};
    case Form::Storage::string:
      cursor.c_string();
      return {position, form.meaning};
    case Form::Storage::block:
      cursor.skip(form.size == 0 ? cursor.uleb128() : read_number(cursor, form.size));
      return {position, form.meaning};
    default:
      throw cursor.error("unknown DWARF form");
  }
}

std::uint64_t read_extent(ByteCursor& cursor, std::uint8_t& offset_size) {
  std::uint64_t length = cursor.u32();
  offset_size = length == DW_LENGTH_DWARF64 ? 8 : 4;
  if (offset_size == 8) length = cursor.u64();
  if (length > cursor.remaining()) throw cursor.error("a DWARF table runs past its section");
  return cursor.position() + length;
}

}  // namespace proflens::dwarf
