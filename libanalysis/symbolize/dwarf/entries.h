// entries.h: reads the few attributes that name code from a unit's entries, and steps over everything else.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "symbolize/dwarf/forms.h"

namespace proflens::dwarf {

enum class Field : std::uint8_t {
  name,
  linkage_name,
  abstract_origin,
  specification,
  decl_file,
  decl_line,
  call_file,
  call_line,
  low_pc,
  high_pc,
  ranges,
  sibling,
  // Of a unit's first entry.
  language,
  comp_dir,
  stmt_list,
  addr_base,
  str_offsets_base,
  rnglists_base,
  ranges_base,
  dwo_name,
  dwo_id,
  ignored,
};

enum class Tag : std::uint8_t {
  other,
  function,
  inlined_call,
  name_space,
  // A class, structure or union.
  record,
  // Has no function among its descendants.
  without_code,
};

class Entry {
 public:
  [[nodiscard]] bool has(Field field) const { return (present_ >> static_cast<unsigned>(field) & 1) != 0; }
  // An absent field is a zero that means nothing.
  [[nodiscard]] Value operator[](Field field) const {
    return has(field) ? values_[static_cast<std::size_t>(field)] : Value{0, Meaning::other};
  }

 private:
  friend class Abbreviations;

  std::uint32_t present_ = 0;
  std::array<Value, static_cast<std::size_t>(Field::ignored) + 1> values_;
};

struct Abbreviation {
  // One attribute that must be read, either because it is wanted or to learn its size.
  struct Step {
    std::uint32_t bytes_before = 0;
    Form form;
    Field field = Field::ignored;
    std::uint64_t implicit_value = 0;
  };
  struct Plan {
    std::uint32_t first_step = 0;
    std::uint32_t steps = 0;
    std::uint32_t bytes_after = 0;
  };

  Plan read;
  // Yields only the sibling.
  Plan skip;
  std::uint32_t fields = 0;
  Tag tag = Tag::other;
  bool has_children = false;

  [[nodiscard]] bool has(Field field) const { return (fields >> static_cast<unsigned>(field) & 1) != 0; }
};

class Abbreviations {
 public:
  // With `only_code`, reads just that one, which is enough for a unit's first entry.
  Abbreviations(ByteCursor table, Encoding encoding, std::optional<std::uint64_t> only_code = std::nullopt);

  // Reads the code that begins an entry. Null for the entry that ends a list of children.
  const Abbreviation* next(ByteCursor& cursor) const {
    const std::uint64_t code = cursor.uleb128();
    if (code == 0) return nullptr;
    return code <= codes_.size() && codes_[code - 1] == code ? &abbreviations_[code - 1] : &search(code, cursor);
  }

  void read(ByteCursor& cursor, const Abbreviation& abbreviation, Entry& entry) const {
    entry.present_ = abbreviation.fields;
    for (const Abbreviation::Step& step : steps_of(abbreviation.read)) {
      cursor.skip(step.bytes_before);
      Value value = read_value(cursor, step.form, encoding_);
      value.number += step.implicit_value;
      entry.values_[static_cast<std::size_t>(step.field)] = value;
    }
    cursor.skip(abbreviation.read.bytes_after);
  }

  // Returns where the entry's next sibling is in the unit, or 0 if it does not say.
  std::uint64_t skip(ByteCursor& cursor, const Abbreviation& abbreviation) const {
    std::uint64_t sibling = 0;
    for (const Abbreviation::Step& step : steps_of(abbreviation.skip)) {
      cursor.skip(step.bytes_before);
      const Value value = read_value(cursor, step.form, encoding_);
      if (step.field == Field::sibling && value.meaning == Meaning::unit_reference) sibling = value.number;
    }
    cursor.skip(abbreviation.skip.bytes_after);
    return sibling;
  }

 private:
  [[nodiscard]] std::span<const Abbreviation::Step> steps_of(const Abbreviation::Plan& plan) const {
    return {steps_.data() + plan.first_step, plan.steps};
  }
  [[nodiscard]] const Abbreviation& search(std::uint64_t code, const ByteCursor& cursor) const;
  Abbreviation::Plan plan(std::span<const Abbreviation::Step> attributes, bool only_sibling);

  Encoding encoding_;
  // In order of code.
  std::vector<std::uint64_t> codes_;
  std::vector<Abbreviation> abbreviations_;
  std::vector<Abbreviation::Step> steps_;
};

}  // namespace proflens::dwarf
