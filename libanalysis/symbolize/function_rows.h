// function_rows.h: gives each function of a module one row of the profile, whether it is inlined or not.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "model/profile_builder.h"
#include "support/row_index.h"
#include "symbolize/source_frames.h"

namespace proflens {

class FunctionRows {
 public:
  // Demangles, in parallel, the names of the `symbols` and of the functions of `source`. It does not yet use `builder`.
  FunctionRows(ProfileBuilder& builder, ModuleId module, const SymbolTable* table,
               std::span<const Symbol* const> symbols, const SourceFrames& source, const LoadOptions& options);

  // `first` is the outermost frame at the symbol's start, or null. All symbols must come before any inlined function.
  FunctionId of(const Symbol& symbol, const SourceFrame* first);
  FunctionId of(const SourceFunction& function);
  FileId file(std::string_view path);

 private:
  struct Mangled {
    std::string_view name;
    std::string demangled;
    // For a name that only one function can have: its first declaration.
    const SourceFunction* declared = nullptr;
    bool is_unique = false;
  };
  struct NameOf {
    std::string_view operator()(const Mangled& entry) const { return entry.name; }
  };
  using MangledId = Id<struct MangledTag>;
  using Declaration = std::tuple<std::string_view, std::string_view, std::uint32_t>;

  MangledId id_of(std::string_view mangled) {
    return mangled_ids_.intern(mangled, [&] { return Mangled{mangled}; });
  }
  void describe(Mangled& entry) const;
  void share_declarations(const SourceFrames& source);
  [[nodiscard]] std::string_view symbol_name_of(const SourceFunction& function) const;
  FunctionId add(std::string_view name, std::string_view path, std::uint32_t line, bool path_is_object_file = false);

  ProfileBuilder& builder_;
  ModuleId module_;
  const SymbolTable* table_;
  const LoadOptions& options_;
  bool has_inlines_;
  IdVector<MangledId, Mangled> mangled_;
  RowIndex<MangledId, Mangled, NameOf> mangled_ids_;
  // By where the text is, which saves hashing a long path for every frame.
  absl::flat_hash_map<const char*, FileId> files_;
  absl::flat_hash_map<const SourceFunction*, FunctionId> functions_;
  absl::flat_hash_map<Declaration, std::string_view> symbol_names_;
  // The files of symbols whose declarations give none, as with -gline-tables-only.
  absl::flat_hash_map<std::string_view, std::string_view> undeclared_files_;
};

}  // namespace proflens
