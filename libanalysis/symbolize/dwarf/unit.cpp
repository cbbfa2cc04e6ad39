#include "symbolize/dwarf/unit.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include "binary/elf_headers.h"

namespace proflens::dwarf {

using namespace llvm::dwarf;

Unit::Unit(const DebugInfo& info, std::uint64_t offset, const Unit* skeleton)
    : info_(info), linked_(skeleton ? *skeleton : *this), offset_(offset) {
  ByteCursor header = info.cursor(info.sections().info, offset);
  bytes_ = info.sections().info.subspan(offset, read_extent(header, encoding_.offset_size) - offset);
  header = info.cursor(bytes_, header.position() - offset);
  encoding_.version = header.u16();
  if (encoding_.version >= 5) {
    const std::uint8_t type = header.u8();
    encoding_.address_size = header.u8();
    abbreviations_offset_ = header.word(encoding_.offset_size);
    if (type == DW_UT_skeleton || type == DW_UT_split_compile) split_id_ = header.u64();
    if (type == DW_UT_type || type == DW_UT_split_type) header.skip(8 + encoding_.offset_size);
  } else {
    abbreviations_offset_ = header.word(encoding_.offset_size);
    encoding_.address_size = header.u8();
  }
  if (encoding_.version < 2 || encoding_.version > 5 || (encoding_.address_size != 4 && encoding_.address_size != 8)) {
    throw header.error("unknown kind of DWARF unit");
  }
  root_offset_ = header.position();

  ByteCursor code = header;
  const Abbreviations of_root(info.cursor(info.sections().abbrev, abbreviations_offset_), encoding_, code.uleb128());
  if (const Abbreviation* abbreviation = of_root.next(header)) of_root.read(header, *abbreviation, root_);
  if (root_.has(Field::dwo_id)) split_id_ = root_[Field::dwo_id].number;
  base_address_ = skeleton ? skeleton->base_address_ : address(root_[Field::low_pc]);
  info.count_seek();
}

const Abbreviations& Unit::abbreviations() const {
  return *abbreviations_.get([&] { return info_.abbreviations(abbreviations_offset_, encoding_); });
}

void Unit::read_entry(std::uint64_t offset, Entry& entry) const {
  ByteCursor cursor = info_.cursor(bytes_, offset);
  const Abbreviation* abbreviation = abbreviations().next(cursor);
  if (!abbreviation) throw cursor.error("a DWARF reference leads nowhere");
  abbreviations().read(cursor, *abbreviation, entry);
}

std::uint64_t Unit::table_entry(Bytes section, std::uint64_t base, std::uint64_t index, std::size_t size) const {
  ByteCursor table = info_.cursor(section, base);
  table.take_array(index, size);
  return table.word(size);
}

std::string_view Unit::string(Value value, Bytes inline_in) const {
  const Sections& sections = info_.sections();
  switch (value.meaning) {
    case Meaning::inline_string:
      return string_at(inline_in, value.number);
    case Meaning::string_offset:
      return string_at(sections.str, value.number);
    case Meaning::line_string_offset:
      return string_at(sections.line_str, value.number);
    case Meaning::supplement_string_offset:
      return info_.supplement() ? string_at(info_.supplement()->sections().str, value.number) : std::string_view();
    case Meaning::string_index: {
      // A split unit names no base: its offsets follow the table's header.
      const std::uint64_t header = encoding_.version >= 5 ? 2 * encoding_.offset_size : 0;
      const std::uint64_t base = root_.has(Field::str_offsets_base) ? root_[Field::str_offsets_base].number : header;
      return string_at(sections.str, table_entry(sections.str_offsets, base, value.number, encoding_.offset_size));
    }
    default:
      return {};
  }
}

EntryPlace Unit::follow(Value reference) const {
  if (reference.meaning == Meaning::unit_reference) return {this, reference.number};
  if (reference.meaning == Meaning::section_reference && reference.number - offset_ < size()) {
    return {this, reference.number - offset_};
  }
  if (!identity_of(reference)) return {};
  const DebugInfo& holder = reference.meaning == Meaning::section_reference ? info_ : *info_.supplement();
  const Unit& unit = holder.unit_holding(reference.number);
  return {&unit, reference.number - unit.offset_};
}

const void* Unit::identity_of(Value reference) const {
  Bytes within;
  if (reference.meaning == Meaning::unit_reference) within = bytes_;
  if (reference.meaning == Meaning::section_reference) within = info_.sections().info;
  if (reference.meaning == Meaning::supplement_reference && info_.supplement())
    within = info_.supplement()->sections().info;
  return reference.number < within.size() ? &within[reference.number] : nullptr;
}

Address Unit::indexed_address(std::uint64_t index) const {
  return Address(table_entry(linked_.info_.sections().addr, linked_.root_[Field::addr_base].number, index,
                             encoding_.address_size));
}

Address Unit::address(Value value) const {
  return value.meaning == Meaning::address_index ? indexed_address(value.number) : Address(value.number);
}

void Unit::read_ranges(const Entry& entry, std::vector<AddressRange>& ranges) const {
  ranges.clear();
  if (entry.has(Field::ranges)) {
    if (encoding_.version >= 5) {
      read_range_list(entry[Field::ranges], ranges);
    } else {
      const std::uint64_t base = &linked_ == this ? 0 : linked_.root_[Field::ranges_base].number;
      read_old_range_list(base + entry[Field::ranges].number, ranges);
    }
  } else if (entry.has(Field::low_pc) && entry.has(Field::high_pc)) {
    const Address start = address(entry[Field::low_pc]);
    const Value high = entry[Field::high_pc];
    ranges.push_back({start, high.meaning == Meaning::constant ? start + high.number : address(high)});
  }
  std::erase_if(
      ranges, [&](const AddressRange& range) { return range.start < info_.first_code() || range.end <= range.start; });
}

void Unit::read_old_range_list(std::uint64_t offset, std::vector<AddressRange>& ranges) const {
  ByteCursor list = info_.cursor(linked_.info_.sections().ranges, offset);
  const std::uint64_t sets_base = encoding_.address_size == 8 ? UINT64_MAX : UINT32_MAX;
  for (Address base = base_address_;;) {
    const std::uint64_t start = list.word(encoding_.address_size);
    const std::uint64_t end = list.word(encoding_.address_size);
    if (start == 0 && end == 0) return;
    if (start == sets_base) {
      base = Address(end);
    } else {
      ranges.push_back({base + start, base + end});
    }
  }
}

void Unit::read_range_list(Value list_value, std::vector<AddressRange>& ranges) const {
  const Bytes section = info_.sections().rnglists;
  std::uint64_t offset = list_value.number;
  if (list_value.meaning == Meaning::range_list_index) {
    const std::uint64_t header = 2 * encoding_.offset_size + 4;
    const std::uint64_t table = root_.has(Field::rnglists_base) ? root_[Field::rnglists_base].number : header;
    offset = table + table_entry(section, table, offset, encoding_.offset_size);
  }
  ByteCursor list = info_.cursor(section, offset);
  const auto plain = [&] { return Address(list.word(encoding_.address_size)); };
  const auto indexed = [&] { return indexed_address(list.uleb128()); };
  for (Address base = base_address_;;) {
    const std::uint8_t kind = list.u8();
    if (kind == DW_RLE_end_of_list) return;
    if (kind == DW_RLE_offset_pair) {
      ranges.push_back({base + list.uleb128(), base + list.uleb128()});
    } else if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx) {
      base = kind == DW_RLE_base_address ? plain() : indexed();
    } else if (kind == DW_RLE_start_length || kind == DW_RLE_startx_length) {
      const Address start = kind == DW_RLE_start_length ? plain() : indexed();
      ranges.push_back({start, start + list.uleb128()});
    } else if (kind == DW_RLE_start_end) {
      ranges.push_back({plain(), plain()});
    } else if (kind == DW_RLE_startx_endx) {
      ranges.push_back({indexed(), indexed()});
    } else {
      throw list.error("unknown kind of DWARF range");
    }
  }
}

std::string_view Unit::compilation_folder() const { return linked_.string(linked_.root_[Field::comp_dir]); }

const LineTable& Unit::lines() const {
  return linked_.lines_.get([&] {
    const Entry& root = linked_.root_;
    return root.has(Field::stmt_list) ? LineTable(linked_, root[Field::stmt_list].number) : LineTable();
  });
}

const ScopeIndex& Unit::scopes() const {
  return scopes_.get([&] { return ScopeIndex(abbreviations(), entries()); });
}

}  // namespace proflens::dwarf
