// line_table.h: a unit's source files, and the line of each address.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/address.h"
#include "symbolize/dwarf/forms.h"

namespace proflens::dwarf {

class Unit;

struct LineRow {
  static constexpr std::uint32_t no_file = UINT32_MAX;

  std::uint32_t file = no_file;
  std::uint32_t line = 0;
};

class LineTable {
 public:
  LineTable() = default;
  // Reads only the header. `unit` must outlive the table.
  LineTable(const Unit& unit, std::uint64_t offset);

  // Without "." and "..", so that every unit spells a header alike. Empty if there is no such file.
  [[nodiscard]] std::string path(std::uint64_t file, std::string_view compilation_folder) const;
  // Runs the line program once, and keeps only the rows of `addresses`, which are sorted.
  [[nodiscard]] std::vector<LineRow> rows_at(std::span<const Address> addresses) const;

 private:
  // The name is looked up only when it is needed: a unit lists hundreds of headers.
  struct File {
    Value name{};
    std::uint64_t folder = 0;
  };

  [[nodiscard]] std::vector<File> read_files(ByteCursor& header, Encoding encoding) const;
  void read_old_tables(ByteCursor& header);

  const Unit* unit_ = nullptr;
  Bytes program_;
  Bytes operand_counts_;
  std::uint8_t instruction_size_ = 1;
  std::int8_t line_base_ = 0;
  std::uint8_t line_range_ = 1;
  std::vector<File> folders_;
  std::vector<File> files_;
};

}  // namespace proflens::dwarf
