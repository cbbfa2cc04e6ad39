// scope_index.h: the namespace, class or function that each entry of a unit is declared in.
#pragma once

#include <vector>

#include "symbolize/dwarf/entries.h"

namespace proflens::dwarf {

class ScopeIndex {
 public:
  struct Scope {
    std::uint64_t offset = 0;
    std::uint64_t end = UINT64_MAX;
    // Its index plus one, or 0 at the top.
    std::uint32_t parent = 0;
    // From 1, among the classes without a name in its parent; 0 for anything else.
    std::uint32_t unnamed_number = 0;
    Tag tag = Tag::other;
  };

  ScopeIndex(const Abbreviations& abbreviations, ByteCursor entries);

  // Null at the top.
  [[nodiscard]] const Scope* around(std::uint64_t offset) const;

 private:
  std::vector<Scope> scopes_;
};

}  // namespace proflens::dwarf
