#include "symbolize/dwarf/code_scopes.h"

#include <algorithm>

namespace proflens::dwarf {
namespace {

class Walk {
 public:
  Walk(const Unit& unit, std::span<const Address> addresses, bool inlines)
      : unit_(unit), abbreviations_(unit.abbreviations()), addresses_(addresses), inlines_(inlines) {
    found_.innermost.resize(addresses.size());
  }

  CodeScopes run() {
    std::vector<Context> open;
    Context context;
    for (ByteCursor cursor = unit_.entries(); !cursor.at_end();) {
      const std::uint64_t offset = cursor.position();
      const Abbreviation* abbreviation = abbreviations_.next(cursor);
      if (!abbreviation) {
        if (open.empty()) break;
        context = open.back();
        open.pop_back();
        continue;
      }
      const Tag tag = abbreviation->tag;
      Context inside = context;
      if (tag == Tag::function || tag == Tag::inlined_call) inside = {{}, true};
      std::uint64_t sibling = 0;
      if (is_wanted(*abbreviation, context)) {
        abbreviations_.read(cursor, *abbreviation, entry_);
        inside.scope = visit(offset, tag == Tag::function ? CodeScopeId() : context.scope);
        if (entry_[Field::sibling].meaning == Meaning::unit_reference) sibling = entry_[Field::sibling].number;
      } else {
        sibling = abbreviations_.skip(cursor, *abbreviation);
      }
      if (!abbreviation->has_children) continue;
      if (sibling >= cursor.position() && can_skip_children(tag, inside)) {
        cursor.skip(sibling - cursor.position());
      } else {
        open.push_back(std::exchange(context, inside));
      }
    }
    unit_.info().count_read(unit_.size() - counted_);
    return std::move(found_);
  }

 private:
  struct Context {
    // None unless the function or inlined call around covers one of the addresses.
    CodeScopeId scope;
    bool in_function = false;
  };

  [[nodiscard]] bool is_wanted(const Abbreviation& abbreviation, const Context& context) const {
    const bool is_live_call = abbreviation.tag == Tag::inlined_call && context.scope && inlines_;
    return (abbreviation.tag == Tag::function || is_live_call) &&
           (abbreviation.has(Field::low_pc) || abbreviation.has(Field::ranges));
  }

  // GCC, which gives siblings, puts code inside a class only if the class is inside a function, as a lambda is.
  static bool can_skip_children(Tag tag, const Context& inside) {
    return tag == Tag::without_code || (tag == Tag::inlined_call && !inside.scope) ||
           (tag == Tag::record && !inside.in_function);
  }

  CodeScopeId visit(std::uint64_t offset, CodeScopeId parent) {
    unit_.read_ranges(entry_, ranges_);
    const void* origin = unit_.identity_of(entry_[Field::abstract_origin]);
    if (!parent) {
      if (origin && inlines_ && !ranges_.empty()) found_.standalone_copies.emplace_back(origin, ranges_.front().start);
      if (offset - counted_ > (1 << 20)) unit_.info().count_read(offset - std::exchange(counted_, offset));
    }
    const CodeScopeId scope(found_.scopes.size());
    bool covers = false;
    for (const AddressRange& range : ranges_) {
      for (auto at = std::ranges::lower_bound(addresses_, range.start); at != addresses_.end() && *at < range.end;
           ++at) {
        CodeScopeId& innermost = found_.innermost[at - addresses_.begin()];
        // The parent's descendants are the scopes added since.
        if (parent && !(innermost && innermost >= parent)) continue;
        innermost = scope;
        covers = true;
      }
    }
    if (!covers) return {};
    const std::uint64_t file = entry_.has(Field::call_file) ? entry_[Field::call_file].number : LineRow::no_file;
    return found_.scopes.add(
        {parent, offset, origin, file, static_cast<std::uint32_t>(entry_[Field::call_line].number)});
  }

  const Unit& unit_;
  const Abbreviations& abbreviations_;
  std::span<const Address> addresses_;
  bool inlines_;
  CodeScopes found_;
  Entry entry_;
  std::vector<AddressRange> ranges_;
  std::uint64_t counted_ = 0;
};

}  // namespace

CodeScopes find_code_scopes(const Unit& unit, std::span<const Address> addresses, bool inlines) {
  return Walk(unit, addresses, inlines).run();
}

}  // namespace proflens::dwarf
