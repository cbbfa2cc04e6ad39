#include "symbolize/dwarf/declarations.h"

#include <fmt/core.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include "symbolize/demangle.h"

namespace proflens::dwarf {
namespace {

// Real chains are short, and damaged references may form a loop.
constexpr int most_references = 16;
constexpr int most_scopes = 64;

}  // namespace

Declaration declaration_of(EntryPlace place) {
  Declaration declaration;
  Entry entry;
  for (int count = 0; place.unit && count < most_references; ++count) {
    const Unit& unit = *place.unit;
    unit.read_entry(place.offset, entry);
    declaration.place = place;
    if (declaration.mangled_name.empty()) {
      const std::string_view linkage_name = unit.string(entry[Field::linkage_name]);
      if (is_mangled(linkage_name)) declaration.mangled_name = linkage_name;
    }
    if (declaration.name.empty() && declaration.mangled_name.empty())
      declaration.name = unit.string(entry[Field::name]);
    if (!declaration.file_unit && entry.has(Field::decl_file)) {
      declaration.file_unit = &unit;
      declaration.file = entry[Field::decl_file].number;
    }
    if (declaration.line == 0) declaration.line = entry[Field::decl_line].number;
    if (!declaration.mangled_name.empty() && declaration.file_unit && declaration.line != 0) break;
    place = unit.follow(entry[entry.has(Field::abstract_origin) ? Field::abstract_origin : Field::specification]);
  }
  return declaration;
}

bool has_scoped_names(const Unit& unit) {
  const std::uint64_t language = unit.root()[Field::language].number;
  if (language > llvm::dwarf::DW_LANG_hi_user) return false;
  return language == llvm::dwarf::DW_LANG_Rust ||
         llvm::dwarf::isCPlusPlus(static_cast<llvm::dwarf::SourceLanguage>(language));
}

std::string qualify(Declaration& declaration) {
  std::string name(declaration.name);
  EntryPlace place = declaration.place;
  for (int count = 0; count < most_scopes; ++count) {
    const ScopeIndex::Scope* scope = place.unit->scopes().around(place.offset);
    if (!scope) break;
    const Declaration outer = declaration_of({place.unit, scope->offset});
    if (!declaration.file_unit && scope->tag != Tag::name_space) {
      std::tie(declaration.file_unit, declaration.file, declaration.line) =
          std::tie(outer.file_unit, outer.file, outer.line);
    }
    if (!outer.mangled_name.empty()) return fmt::format("{}::{}", demangle(outer.mangled_name), name);
    std::string outer_name(outer.name);
    if (outer_name.empty() && scope->tag == Tag::name_space) outer_name = "(anonymous namespace)";
    if (outer_name.empty()) {
      outer_name =
          fmt::format("{{{}#{}}}", name.starts_with("operator()") ? "lambda" : "unnamed type", scope->unnamed_number);
    }
    name = fmt::format("{}::{}", outer_name, name);
    place = outer.place;
  }
  return name;
}

}  // namespace proflens::dwarf
