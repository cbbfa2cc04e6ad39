#include "symbolize/dwarf/unit_frames.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "symbolize/dwarf/code_scopes.h"
#include "symbolize/dwarf/declarations.h"

namespace proflens::dwarf {
namespace {

class FrameMaker {
 public:
  FrameMaker(const Unit& unit, std::span<const Address> addresses, const LoadOptions& options, TextPool& pool)
      : unit_(unit),
        addresses_(addresses),
        options_(options),
        pool_(pool),
        code_(find_code_scopes(unit, addresses, options.inlines)),
        standalone_copies_(code_.standalone_copies.begin(), code_.standalone_copies.end()) {}

  UnitFrames run() {
    functions_.reserve(code_.scopes.size());
    for (const CodeScope& scope : code_.scopes) functions_.add(function_of(scope));
    // A function that has no file of its own takes that of its first line.
    const bool needs_rows =
        (options_.lines && options_.keep_line_costs) || std::ranges::any_of(code_.innermost, [&](CodeScopeId scope) {
          return !scope || (!code_.scopes[scope].parent && functions_[scope]->file.empty());
        });
    const std::vector<LineRow> rows =
        needs_rows ? unit_.lines().rows_at(addresses_) : std::vector<LineRow>(addresses_.size());
    result_.ends.reserve(addresses_.size());
    for (std::size_t index = 0; index < addresses_.size(); ++index) {
      add_frames(code_.innermost[index], rows[index]);
      result_.ends.push_back(result_.frames.size());
    }
    return std::move(result_);
  }

 private:
  void add_frames(CodeScopeId id, LineRow row) {
    std::vector<SourceFrame>& frames = result_.frames;
    const std::size_t first = frames.size();
    SourceFrame frame{nullptr, path(unit_, row.file), row.line};
    if (!id && !frame.file.empty()) frames.push_back(frame);
    for (; id; id = code_.scopes[id].parent) {
      const CodeScope& scope = code_.scopes[id];
      frame.function = functions_[id];
      // Where a name is in a file that was not found, the code stays with the caller, at the line of the call.
      if (!scope.parent || !frame.function->name.empty()) frames.push_back(frame);
      if (scope.parent) frame = {nullptr, path(unit_, scope.call_file), scope.call_line};
    }
    std::reverse(frames.begin() + first, frames.end());
  }

  const SourceFunction* function_of(const CodeScope& scope) {
    // A function's own entry may say more than its origin does, so only inlined calls share a description.
    if (!scope.parent || !scope.origin) return describe(scope);
    const auto [entry, added] = by_origin_.try_emplace(scope.origin);
    if (added) entry->second = describe(scope);
    return entry->second;
  }

  const SourceFunction* describe(const CodeScope& scope) {
    Declaration declaration = declaration_of({&unit_, scope.offset});
    SourceFunction& function = result_.functions.emplace_back();
    if (!declaration.mangled_name.empty()) {
      function.name = pool_.keep(declaration.mangled_name);
    } else if (!declaration.name.empty()) {
      const bool needs_scope = options_.inlines && has_scoped_names(unit_);
      function.name = needs_scope ? pool_.keep(qualify(declaration)) : pool_.keep(declaration.name);
    }
    if (declaration.file_unit) function.file = path(*declaration.file_unit, declaration.file);
    function.line = declaration.line;
    if (const auto copy = standalone_copies_.find(scope.origin); copy != standalone_copies_.end())
      function.standalone_copy = copy->second;
    unit_.info().count_seek();
    return &function;
  }

  std::string_view path(const Unit& unit, std::uint64_t file) {
    if (file == LineRow::no_file) return {};
    const auto [entry, added] = paths_.try_emplace(std::pair(&unit, file));
    if (added) {
      // A unit that dwz made for several others may name no folder.
      const std::string_view folder = unit.compilation_folder();
      entry->second = pool_.keep(unit.lines().path(file, folder.empty() ? unit_.compilation_folder() : folder));
    }
    return entry->second;
  }

  const Unit& unit_;
  std::span<const Address> addresses_;
  const LoadOptions& options_;
  TextPool& pool_;
  const CodeScopes code_;
  const absl::flat_hash_map<const void*, Address> standalone_copies_;
  IdVector<CodeScopeId, const SourceFunction*> functions_;
  absl::flat_hash_map<const void*, const SourceFunction*> by_origin_;
  absl::flat_hash_map<std::pair<const Unit*, std::uint64_t>, std::string_view> paths_;
  UnitFrames result_;
};

}  // namespace

UnitFrames find_unit_frames(const DebugInfo& info, const SplitUnits& split_units, std::uint64_t unit_offset,
                            std::span<const Address> addresses, const LoadOptions& options, TextPool& pool) {
  try {
    const Unit unit(info, unit_offset);
    const SplitUnit split = split_units.find(unit);
    UnitFrames frames = FrameMaker(split.unit ? *split.unit : unit, addresses, options, pool).run();
    if (split.unit) split.info->sections().file->release_all();
    if (unit.split_id() && !split.unit) frames.missing_file = unit.string(unit.root()[Field::dwo_name]);
    return frames;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace proflens::dwarf
