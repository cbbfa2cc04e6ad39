#include "symbolize/function_rows.h"

#include "support/input_limits.h"
#include "support/parallel.h"
#include "support/text.h"
#include "symbolize/demangle.h"

namespace proflens {

FunctionRows::FunctionRows(ProfileBuilder& builder, ModuleId module, const SymbolTable* table,
                           std::span<const Symbol* const> symbols, const SourceFrames& source,
                           const LoadOptions& options)
    : builder_(builder),
      module_(module),
      table_(table),
      options_(options),
      has_inlines_(options.inlines && !source.functions.empty()),
      mangled_ids_(mangled_, 2 * (symbols.size() + source.functions.size())) {
  mangled_.reserve(symbols.size() + source.functions.size());
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    constexpr std::size_t look_ahead = 8;
    if (index + look_ahead < symbols.size()) symbols[index + look_ahead]->prefetch_name();
    if (const std::string_view name = symbols[index]->name(); is_mangled(name)) id_of(name);
  }
  for (const SourceFunction* function : source.functions) {
    if (is_mangled(function->name)) id_of(function->name);
  }
  constexpr std::size_t batch = 1024;
  parallel_for((mangled_.size() + batch - 1) / batch, options_.jobs, [&](std::size_t number) {
    for (std::size_t index = number * batch; index < std::min(mangled_.size(), (number + 1) * batch); ++index)
      describe(mangled_[MangledId(index)]);
  });
  share_declarations(source);
}

void FunctionRows::describe(Mangled& entry) const {
  entry.is_unique = is_unique_in_binary(entry.name);
  entry.demangled = options_.demangle ? demangle(entry.name) : std::string(entry.name);
}

// Units can spell a header's path differently, and some copies of a function have no debug information. This goes by
// the demangled name, which the variants of a constructor and the instances of a Rust generic have in common.
void FunctionRows::share_declarations(const SourceFrames& source) {
  absl::flat_hash_map<std::string_view, const SourceFunction*> first;
  for (const SourceFunction* function : source.functions) {
    if (function->file.empty() || !is_mangled(function->name)) continue;
    const Mangled& entry = mangled_[id_of(function->name)];
    if (entry.is_unique) first.try_emplace(entry.demangled, function);
  }
  if (first.empty()) return;
  for (Mangled& entry : mangled_) {
    const auto found = entry.is_unique ? first.find(entry.demangled) : first.end();
    if (found != first.end()) entry.declared = found->second;
  }
}

FileId FunctionRows::file(std::string_view path) {
  if (path.empty()) return {};
  const auto [entry, added] = files_.try_emplace(path.data());
  if (added) entry->second = builder_.file(path);
  return entry->second;
}

FunctionId FunctionRows::add(std::string_view name, std::string_view path, std::uint32_t line,
                             bool path_is_object_file) {
  std::string_view shown = name;
  if (is_mangled(name)) {
    Mangled& entry = mangled_[id_of(name)];
    if (entry.demangled.empty()) describe(entry);
    shown = entry.demangled;
    if (entry.is_unique && path_is_object_file) path = {};
    if (entry.declared) std::tie(path, line) = std::tie(entry.declared->file, entry.declared->line);
  }
  const FunctionId id = builder_.function(shown.substr(0, limits::name_bytes), module_, file(path));
  Function& function = builder_.profile().functions[id];
  if (function.mangled_name.empty() && shown != name) function.mangled_name = name;
  if (options_.lines && function.line == 0) function.line = line;
  return id;
}

FunctionId FunctionRows::of(const Symbol& symbol, const SourceFrame* first) {
  const SourceFunction* described = first ? first->function : nullptr;
  if (described && !described->file.empty()) {
    // Instances of a template for different lambdas can share both name and line.
    if (has_inlines_ && !is_mangled(described->name) && !contains(described->name, "lambda")) {
      symbol_names_.try_emplace({described->name, described->file, described->line}, symbol.name());
    }
    return add(symbol.name(), described->file, described->line);
  }
  const bool has_line = first && !first->file.empty();
  const std::string_view path = has_line ? first->file : symbol.file();
  if (has_inlines_) undeclared_files_.try_emplace(symbol.name(), path);
  return add(symbol.name(), path, 0, !has_line);
}

// Debug information may know a function by an alias of its symbol, or without the parameters of its mangled name.
std::string_view FunctionRows::symbol_name_of(const SourceFunction& function) const {
  if (is_mangled(function.name)) return function.name;
  const Symbol* copy = function.standalone_copy ? table_->find(*function.standalone_copy) : nullptr;
  const auto sampled = symbol_names_.find(Declaration(function.name, function.file, function.line));
  std::string_view name = function.name;
  if (copy && copy->start == function.standalone_copy) {
    name = copy->name();
  } else if (sampled != symbol_names_.end()) {
    name = sampled->second;
  }
  // The copy may be a clone, but dots also belong to the names of Go and of Rust's legacy mangling.
  if (name == function.name || !contains(name, ".") || !contains(demangle(name), ".")) return name;
  const std::size_t stem = name.starts_with(function.name) ? function.name.size() : 1;
  return name.substr(0, stem + suffix_start(name.substr(stem)));
}

FunctionId FunctionRows::of(const SourceFunction& function) {
  const auto [entry, added] = functions_.try_emplace(&function);
  if (!added) return entry->second;
  const std::string_view name = function.name.empty() ? pseudo::unknown : symbol_name_of(function);
  const auto undeclared = function.file.empty() ? undeclared_files_.find(name) : undeclared_files_.end();
  return entry->second =
             add(name, undeclared == undeclared_files_.end() ? function.file : undeclared->second, function.line);
}

}  // namespace proflens
