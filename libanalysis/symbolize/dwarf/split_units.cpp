#include "symbolize/dwarf/split_units.h"

#include "binary/debug_files.h"
#include "binary/elf_headers.h"

namespace proflens::dwarf {
namespace {

// Narrows a package's sections to the parts that belong to one unit. False if it has no such unit.
bool narrow_to_unit(Sections& sections, std::uint64_t id) {
  const ByteCursor index = sections.file->cursor(sections.file->contents(".debug_cu_index"));
  const bool is_standard = index.at(0).u16() == 5;
  const std::uint64_t columns = index.at(4).u32();
  const std::uint64_t units = index.at(8).u32();
  const std::uint64_t slots = index.at(12).u32();
  constexpr std::uint64_t ids_at = 16;
  const std::uint64_t rows_at = ids_at + 8 * slots;
  // Row 0 of the offsets says which section each column is for.
  const std::uint64_t offsets_at = rows_at + 4 * slots;

  std::uint64_t row = 0;
  for (std::uint64_t tries = 0; tries < slots && row == 0; ++tries) {
    const std::uint64_t slot = (id + tries * (id >> 32 | 1)) & (slots - 1);
    const std::uint32_t listed = index.at(rows_at + 4 * slot).u32();
    if (listed == 0) break;
    if (index.at(ids_at + 8 * slot).u64() == id) row = listed;
  }
  for (std::uint64_t column = 0; row != 0 && column < columns; ++column) {
    const auto cell = [&](std::uint64_t line) { return index.at(offsets_at + 4 * (line * columns + column)).u32(); };
    const auto narrow = [&](Bytes& section) { section = part_of(section, cell(row), cell(units + row)); };
    // The numbers of DW_SECT_INFO, DW_SECT_ABBREV, DW_SECT_STR_OFFSETS and DW_SECT_RNGLISTS.
    if (cell(0) == 1) narrow(sections.info);
    if (cell(0) == 3) narrow(sections.abbrev);
    if (cell(0) == 6) narrow(sections.str_offsets);
    if (cell(0) == 8 && is_standard) narrow(sections.rnglists);
  }
  return row != 0;
}

SplitUnit unit_in(const std::shared_ptr<const ElfFile>& file, const Unit& skeleton) {
  try {
    Sections sections(file, ".dwo");
    if (file->section(".debug_cu_index") && !narrow_to_unit(sections, *skeleton.split_id())) return {};
    auto info = std::make_unique<const DebugInfo>(std::move(sections), skeleton.info().first_code());
    for (const std::uint64_t offset : info->unit_offsets()) {
      auto unit = std::make_unique<const Unit>(*info, offset, &skeleton);
      if (unit->split_id() == skeleton.split_id()) return {std::move(info), std::move(unit)};
    }
    return {};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

SplitUnit SplitUnits::find(const Unit& skeleton) const {
  if (!skeleton.split_id()) return {};
  const auto& packages = packages_.get([&] {
    std::vector<std::shared_ptr<const ElfFile>> opened;
    for (const std::string& path : package_paths(binary_.places(), binary_.image(), *binary_.dwarf_file())) {
      if (auto package = try_open_elf(path)) opened.push_back(std::move(package));
    }
    return opened;
  });
  for (const auto& package : packages) {
    if (SplitUnit found = unit_in(package, skeleton); found.unit) return found;
  }
  const std::string_view name = skeleton.string(skeleton.root()[Field::dwo_name]);
  for (const std::string& path :
       split_unit_paths(binary_.places(), binary_.image(), skeleton.compilation_folder(), name)) {
    const auto file = try_open_elf(path);
    if (SplitUnit found = file ? unit_in(file, skeleton) : SplitUnit(); found.unit) return found;
  }
  return {};
}

}  // namespace proflens::dwarf
