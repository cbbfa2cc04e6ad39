// code_scopes.h: finds the functions and inlined calls that cover some addresses, in one pass over a unit.
#pragma once

#include <span>
#include <vector>

#include "support/id.h"
#include "symbolize/dwarf/unit.h"

namespace proflens::dwarf {

using CodeScopeId = Id<struct CodeScopeTag>;

// A function, or a call that was inlined into its parent.
struct CodeScope {
  CodeScopeId parent;
  std::uint64_t offset = 0;
  // What all copies of the function refer to; null if this is the only one.
  const void* origin = nullptr;
  std::uint64_t call_file = 0;
  std::uint32_t call_line = 0;
};

struct CodeScopes {
  IdVector<CodeScopeId, CodeScope> scopes;
  // For each address; none if no function covers it.
  std::vector<CodeScopeId> innermost;
  // Where the unit's functions begin that are also inlined somewhere, with their origins.
  std::vector<std::pair<const void*, Address>> standalone_copies;
};

// `addresses` are sorted.
[[nodiscard]] CodeScopes find_code_scopes(const Unit& unit, std::span<const Address> addresses, bool inlines);

}  // namespace proflens::dwarf
