#include "symbolize/dwarf/entries.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <algorithm>

namespace proflens::dwarf {

using namespace llvm::dwarf;

namespace {

// clang-format off
Field field_of(std::uint64_t attribute) {
  switch (attribute) {
    case DW_AT_name: return Field::name;
    case DW_AT_linkage_name: case DW_AT_MIPS_linkage_name: return Field::linkage_name;
    case DW_AT_abstract_origin: return Field::abstract_origin;
    case DW_AT_specification: return Field::specification;
    case DW_AT_decl_file: return Field::decl_file;
    case DW_AT_decl_line: return Field::decl_line;
    case DW_AT_call_file: return Field::call_file;
    case DW_AT_call_line: return Field::call_line;
    case DW_AT_low_pc: return Field::low_pc;
    case DW_AT_high_pc: return Field::high_pc;
    case DW_AT_ranges: return Field::ranges;
    case DW_AT_sibling: return Field::sibling;
    case DW_AT_language: return Field::language;
    case DW_AT_comp_dir: return Field::comp_dir;
    case DW_AT_stmt_list: return Field::stmt_list;
    case DW_AT_addr_base: case DW_AT_GNU_addr_base: return Field::addr_base;
    case DW_AT_str_offsets_base: return Field::str_offsets_base;
    case DW_AT_rnglists_base: return Field::rnglists_base;
    case DW_AT_GNU_ranges_base: return Field::ranges_base;
    case DW_AT_dwo_name: case DW_AT_GNU_dwo_name: return Field::dwo_name;
    case DW_AT_GNU_dwo_id: return Field::dwo_id;
    default: return Field::ignored;
  }
}

Tag tag_of(std::uint64_t tag) {
  switch (tag) {
    case DW_TAG_subprogram: return Tag::function;
    case DW_TAG_inlined_subroutine: return Tag::inlined_call;
    case DW_TAG_namespace: return Tag::name_space;
    case DW_TAG_class_type: case DW_TAG_structure_type: case DW_TAG_union_type: return Tag::record;
    case DW_TAG_array_type: case DW_TAG_enumeration_type: case DW_TAG_subroutine_type: case DW_TAG_call_site:
    case DW_TAG_GNU_call_site: return Tag::without_code;
    default: return Tag::other;
  }
}
// clang-format on

// Attributes of no size cost time but no input, so their number needs a bound. Compilers use about twenty.
constexpr std::size_t most_attributes = 256;

}  // namespace

Abbreviations::Abbreviations(ByteCursor table, Encoding encoding, std::optional<std::uint64_t> only_code)
    : encoding_(encoding) {
  std::vector<std::pair<std::uint64_t, Abbreviation>> found;
  std::vector<Abbreviation::Step> attributes;
  while (const std::uint64_t code = table.at_end() ? 0 : table.uleb128()) {
    const bool wanted = !only_code || code == only_code;
    Abbreviation abbreviation;
    abbreviation.tag = tag_of(table.uleb128());
    abbreviation.has_children = table.u8() != 0;
    for (attributes.clear();;) {
      const std::uint64_t attribute = table.uleb128();
      const std::uint64_t form = table.uleb128();
      if (attribute == 0 && form == 0) break;
      const std::uint64_t implicit_value = form == DW_FORM_implicit_const ? table.sleb128() : 0;
      if (!wanted) continue;
      if (attributes.size() == most_attributes) throw table.error("too many DWARF attributes");
      attributes.push_back({0, form_of(form, encoding), field_of(attribute), implicit_value});
      abbreviation.fields |= 1U << static_cast<unsigned>(attributes.back().field);
    }
    if (!wanted) continue;
    abbreviation.read = plan(attributes, false);
    abbreviation.skip = plan(attributes, true);
    found.emplace_back(code, abbreviation);
    if (only_code) break;
  }
  const auto by_code = [](const auto& left, const auto& right) { return left.first < right.first; };
  if (!std::ranges::is_sorted(found, by_code)) std::ranges::stable_sort(found, by_code);
  codes_.reserve(found.size());
  abbreviations_.reserve(found.size());
  for (const auto& [code, abbreviation] : found) {
    codes_.push_back(code);
    abbreviations_.push_back(abbreviation);
  }
}

Abbreviation::Plan Abbreviations::plan(std::span<const Abbreviation::Step> attributes, bool only_sibling) {
  Abbreviation::Plan plan{static_cast<std::uint32_t>(steps_.size())};
  for (Abbreviation::Step step : attributes) {
    const bool wanted = only_sibling ? step.field == Field::sibling : step.field != Field::ignored;
    if (!wanted && step.form.storage == Form::Storage::fixed) {
      plan.bytes_after += step.form.size;
      continue;
    }
    step.bytes_before = std::exchange(plan.bytes_after, 0);
    steps_.push_back(step);
    ++plan.steps;
  }
  return plan;
}

const Abbreviation& Abbreviations::search(std::uint64_t code, const ByteCursor& cursor) const {
  const auto found = std::ranges::lower_bound(codes_, code);
  if (found == codes_.end() || *found != code) throw cursor.error("unknown DWARF abbreviation");
  return abbreviations_[found - codes_.begin()];
}

}  // namespace proflens::dwarf
