#include "symbolize/dwarf/scope_index.h"

#include <algorithm>

namespace proflens::dwarf {

ScopeIndex::ScopeIndex(const Abbreviations& abbreviations, ByteCursor entries) {
  // For each open list of children, the innermost scope's index plus one.
  std::vector<std::uint32_t> open{0};
  std::vector<std::uint32_t> unnamed_counts{0};
  while (!entries.at_end()) {
    const std::uint64_t offset = entries.position();
    const Abbreviation* abbreviation = abbreviations.next(entries);
    if (!abbreviation) {
      if (open.size() == 1) break;
      const std::uint32_t closed = open.back();
      open.pop_back();
      if (closed != open.back()) scopes_[closed - 1].end = offset;
      continue;
    }
    abbreviations.skip(entries, *abbreviation);
    if (!abbreviation->has_children) continue;
    const Tag tag = abbreviation->tag;
    const std::uint32_t parent = open.back();
    if (tag != Tag::function && tag != Tag::name_space && tag != Tag::record) {
      open.push_back(parent);
      continue;
    }
    const bool is_unnamed =
        tag == Tag::record && !abbreviation->has(Field::name) && !abbreviation->has(Field::specification);
    scopes_.push_back({offset, UINT64_MAX, parent, is_unnamed ? ++unnamed_counts[parent] : 0, tag});
    unnamed_counts.push_back(0);
    open.push_back(scopes_.size());
  }
}

const ScopeIndex::Scope* ScopeIndex::around(std::uint64_t offset) const {
  std::size_t number = std::ranges::lower_bound(scopes_, offset, {}, &Scope::offset) - scopes_.begin();
  while (number != 0 && scopes_[number - 1].end <= offset) number = scopes_[number - 1].parent;
  return number == 0 ? nullptr : &scopes_[number - 1];
}

}  // namespace proflens::dwarf
