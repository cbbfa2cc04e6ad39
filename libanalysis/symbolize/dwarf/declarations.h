// declarations.h: the name and source position of a function, gathered from the entries that describe it.
#pragma once

#include <string>

#include "symbolize/dwarf/unit.h"

namespace proflens::dwarf {

struct Declaration {
  std::string_view name;
  // Empty unless it is that of C++ or Rust.
  std::string_view mangled_name;
  // The unit whose line table `file` counts in; null if no file is given.
  const Unit* file_unit = nullptr;
  std::uint64_t file = 0;
  std::uint32_t line = 0;
  // The last entry that was reached, which stands in the function's namespace or class.
  EntryPlace place;
};

[[nodiscard]] Declaration declaration_of(EntryPlace place);

// Whether names in the unit's language stand in namespaces and classes.
[[nodiscard]] bool has_scoped_names(const Unit& unit);

// For a function without a mangled name, which GCC omits for one that is local to its file: "ns::Class::name".
// Gives a lambda the position of its class.
[[nodiscard]] std::string qualify(Declaration& declaration);

}  // namespace proflens::dwarf
