#include "symbolize/dwarf/line_table.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <algorithm>
#include <filesystem>

#include "symbolize/dwarf/unit.h"

namespace proflens::dwarf {

using namespace llvm::dwarf;

namespace {

// Gives each wanted address the last row that does not lie beyond it, as the rows stream past.
class RowMatcher {
 public:
  RowMatcher(std::span<const Address> addresses, Address first_code)
      : addresses_(addresses), first_code_(first_code), rows_(addresses.size()) {}

  void add(Address address, LineRow row) {
    if (address > wanted_) [[unlikely]]
      pass(address);
    previous_ = row;
  }

  void end_sequence() {
    in_sequence_ = false;
    wanted_ = Address();
  }
  // A sequence at address 0 would otherwise not be seen to begin there.
  void set_address(Address address) {
    if (!in_sequence_ && address < first_code_) pass(address);
  }

  std::vector<LineRow> take() { return std::move(rows_); }

 private:
  void pass(Address address) {
    if (!in_sequence_) {
      in_sequence_ = true;
      next_ = address < first_code_ ? addresses_.size()
                                    : std::ranges::lower_bound(addresses_, address) - addresses_.begin();
    }
    for (; next_ < addresses_.size() && addresses_[next_] < address; ++next_) {
      if (rows_[next_].file == LineRow::no_file) rows_[next_] = previous_;
    }
    wanted_ = next_ < addresses_.size() ? addresses_[next_] : Address(UINT64_MAX);
  }

  std::span<const Address> addresses_;
  Address first_code_;
  std::vector<LineRow> rows_;
  bool in_sequence_ = false;
  std::size_t next_ = 0;
  Address wanted_;
  LineRow previous_;
};

}  // namespace

LineTable::LineTable(const Unit& unit, std::uint64_t offset) : unit_(&unit) {
  const Bytes section = unit.info().sections().line;
  ByteCursor header = unit.info().cursor(section, offset);
  Encoding encoding;
  const std::uint64_t end = read_extent(header, encoding.offset_size);
  header = unit.info().cursor(section.first(end), header.position());
  encoding.version = header.u16();
  if (encoding.version >= 5) {
    encoding.address_size = header.u8();
    header.skip(1);
  }
  const std::uint64_t header_size = header.word(encoding.offset_size);
  ByteCursor program = header;
  program.skip(header_size);
  program_ = program.rest();

  instruction_size_ = header.u8();
  header.skip(encoding.version >= 4 ? 2 : 1);
  line_base_ = static_cast<std::int8_t>(header.u8());
  line_range_ = header.u8();
  operand_counts_ = header.take(std::uint64_t{header.u8()} - 1);
  if (encoding.version < 2 || encoding.version > 5 || line_range_ == 0)
    throw header.error("unknown kind of line table");
  if (encoding.version >= 5) {
    folders_ = read_files(header, encoding);
    files_ = read_files(header, encoding);
  } else {
    read_old_tables(header);
  }
  unit.info().count_seek();
}

std::vector<LineTable::File> LineTable::read_files(ByteCursor& header, Encoding encoding) const {
  std::vector<std::pair<std::uint64_t, Form>> columns(header.u8());
  for (auto& [content, form] : columns) {
    content = header.uleb128();
    form = form_of(header.uleb128(), encoding);
  }
  const std::uint64_t count = header.uleb128();
  if (count > header.remaining()) throw header.error("too many files in a line table");
  std::vector<File> files(count);
  for (File& file : files) {
    for (const auto& [content, form] : columns) {
      const Value value = read_value(header, form, encoding);
      if (content == DW_LNCT_path) file.name = value;
      if (content == DW_LNCT_directory_index) file.folder = value.number;
    }
  }
  return files;
}

// Before DWARF 5, both lists count from 1.
void LineTable::read_old_tables(ByteCursor& header) {
  for (std::vector<File>* list : {&folders_, &files_}) {
    list->emplace_back();
    for (std::uint64_t at = header.position(); !header.c_string().empty(); at = header.position()) {
      list->push_back({{at, Meaning::inline_string}});
      if (list == &folders_) continue;
      list->back().folder = header.uleb128();
      // The file's time and size.
      header.uleb128();
      header.uleb128();
    }
  }
}

std::string LineTable::path(std::uint64_t file, std::string_view compilation_folder) const {
  if (file >= files_.size()) return {};
  const auto name_of = [&](const File& entry) { return unit_->string(entry.name, unit_->info().sections().line); };
  const std::string_view name = name_of(files_[file]);
  if (name.empty()) return {};
  const std::uint64_t folder = files_[file].folder;
  const std::string_view folder_name = folder < folders_.size() ? name_of(folders_[folder]) : "";
  // In DWARF 5 the first folder is the compilation folder itself.
  const std::filesystem::path base = folder == 0 && !folder_name.empty() ? "" : compilation_folder;
  return (base / folder_name / name).lexically_normal().string();
}

std::vector<LineRow> LineTable::rows_at(std::span<const Address> addresses) const {
  if (!unit_) return std::vector<LineRow>(addresses.size());
  // What each special opcode adds, worked out once to keep a division out of the loop.
  struct Advance {
    std::uint16_t address;
    std::int16_t line;
  };
  const std::size_t first_special = operand_counts_.size() + 1;
  std::array<Advance, 256> advances{};
  for (std::size_t opcode = first_special; opcode < advances.size(); ++opcode) {
    const auto steps = static_cast<std::uint8_t>(opcode - first_special);
    advances[opcode] = {static_cast<std::uint16_t>(steps / line_range_ * instruction_size_),
                        static_cast<std::int16_t>(line_base_ + steps % line_range_)};
  }

  RowMatcher matcher(addresses, unit_->info().first_code());
  Address address;
  LineRow row{1, 1};
  for (ByteCursor program = unit_->info().cursor(program_, 0); !program.at_end();) {
    const std::uint8_t opcode = program.u8();
    if (opcode >= first_special) {
      address = address + advances[opcode].address;
      row.line += advances[opcode].line;
      matcher.add(address, row);
      continue;
    }
    switch (opcode) {
      case DW_LNS_extended_op: {
        ByteCursor operation = program.take_cursor(program.uleb128());
        const std::uint8_t kind = operation.at_end() ? 0 : operation.u8();
        if (kind == DW_LNE_set_address) matcher.set_address(address = Address(operation.word(operation.remaining())));
        if (kind != DW_LNE_end_sequence) break;
        matcher.add(address, row);
        matcher.end_sequence();
        address = {};
        row = {1, 1};
        break;
      }
      case DW_LNS_copy:
        matcher.add(address, row);
        break;
      case DW_LNS_advance_pc:
        address = address + program.uleb128() * instruction_size_;
        break;
      case DW_LNS_advance_line:
        row.line += program.sleb128();
        break;
      case DW_LNS_set_file:
        row.file = program.uleb128();
        break;
      case DW_LNS_const_add_pc:
        address = address + advances.back().address;
        break;
      case DW_LNS_fixed_advance_pc:
        address = address + program.u16();
        break;
      default:
        for (unsigned count = operand_counts_[opcode - 1]; count > 0; --count) std::ignore = program.uleb128();
    }
  }
  unit_->info().count_read(program_.size());
  return matcher.take();
}

}  // namespace proflens::dwarf
