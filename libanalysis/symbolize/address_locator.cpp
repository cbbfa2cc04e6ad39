#include "symbolize/address_locator.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <tuple>

#include "support/input_limits.h"
#include "support/parallel.h"
#include "support/text.h"
#include "symbolize/demangle.h"
#include "symbolize/source_frames.h"

namespace proflens {
namespace {

// The distinct addresses of a module, in order, with their symbols.
struct Lookups {
  std::vector<Address> addresses;
  std::vector<const Symbol*> symbols;
  // For each address as it was given, its index above.
  std::vector<std::uint32_t> rows;
};

Lookups look_up_symbols(const ModuleAddresses& module) {
  struct Given {
    Address address;
    std::uint32_t index;
    bool operator<(const Given& other) const { return address < other.address; }
    std::uint64_t operator>>(unsigned bits) const { return address.value >> bits; }
  };
  std::vector<Given> sorted;
  sorted.reserve(module.addresses.size());
  for (const Address address : module.addresses) sorted.push_back({address, static_cast<std::uint32_t>(sorted.size())});
  boost::sort::spreadsort::integer_sort(sorted.begin(), sorted.end());

  Lookups lookups;
  lookups.rows.resize(sorted.size());
  const SymbolTable* table = sorted.empty() ? nullptr : module.code->symbol_table();
  const std::span<const Symbol> symbols = table ? table->symbols() : std::span<const Symbol>();
  auto symbol = symbols.begin();
  for (const Given& given : sorted) {
    if (lookups.addresses.empty() || lookups.addresses.back() != given.address) {
      while (symbol != symbols.end() && symbol->end <= given.address) ++symbol;
      lookups.addresses.push_back(given.address);
      lookups.symbols.push_back(symbol != symbols.end() && symbol->start <= given.address ? &*symbol : nullptr);
    }
    lookups.rows[given.index] = lookups.addresses.size() - 1;
  }
  return lookups;
}

// A function is described by its first address, so that what is said of it does not depend on where samples fell.
SourceQuery source_query(const ModuleCode& code, const Lookups& lookups, const LoadOptions& options) {
  const Binary* binary = code.binary.get();
  if (!binary || !(options.inlines || options.lines) || !binary->dwarf_file()) return {};
  SourceQuery query{binary};
  const auto add = [&](Address address) {
    if (query.addresses.empty() || query.addresses.back() < address) query.addresses.push_back(address);
  };
  for (std::size_t row = 0; row < lookups.addresses.size(); ++row) {
    const Symbol* symbol = lookups.symbols[row];
    if (symbol && symbol->is_plt_stub) continue;
    if (symbol) add(symbol->start);
    if (!symbol || options.inlines || options.keep_line_costs) add(lookups.addresses[row]);
  }
  return query;
}

std::string_view without_clone_suffix(std::string_view symbol) { return symbol.substr(0, symbol.find('.', 1)); }

// Adds one module's rows to the profile.
class ModuleLocator {
 public:
  ModuleLocator(ProfileBuilder& builder, const ModuleAddresses& module, const SourceQuery& query,
                const SourceFrames& source, const LoadOptions& options)
      : builder_(builder), module_(module), query_(query), source_(source), options_(options) {}

  LocatedAddresses locate(Lookups lookups) {
    std::vector<FunctionId> functions(lookups.addresses.size());
    for (std::size_t row = 0; row < functions.size(); ++row) {
      const Symbol* symbol = lookups.symbols[row];
      if (symbol)
        functions[row] = row > 0 && symbol == lookups.symbols[row - 1] ? functions[row - 1] : function_of(*symbol);
    }
    LocatedAddresses located(std::move(lookups.rows));
    next_query_ = 0;
    for (std::size_t row = 0; row < functions.size(); ++row) {
      add_locations(lookups.addresses[row], lookups.symbols[row], functions[row], located);
      located.end_row();
    }
    return located;
  }

 private:
  // Addresses must be asked for in rising order.
  std::span<const SourceFrame> frames_at(Address address) {
    while (next_query_ < query_.addresses.size() && query_.addresses[next_query_] < address) ++next_query_;
    const bool asked = next_query_ < query_.addresses.size() && query_.addresses[next_query_] == address;
    return asked ? source_.frames[next_query_] : std::span<const SourceFrame>();
  }

  void add_locations(Address address, const Symbol* symbol, FunctionId function, LocatedAddresses& located) {
    const std::span<const SourceFrame> frames = frames_at(address);
    if (!function) {
      const bool described = !frames.empty() && frames.front().function;
      function = described ? function_of(*frames.front().function) : builder_.function(pseudo::unknown, module_.module);
    }
    if (frames.empty()) {
      const SymbolLine* line = symbol ? module_.code->symbol_table()->line_at(*symbol, address) : nullptr;
      located.add(location_in(function, line ? SourceFrame{nullptr, line->file, line->line} : SourceFrame()));
      return;
    }
    located.add(location_in(function, frames.front()));
    for (const SourceFrame& frame : frames.subspan(1)) located.add(location_in(function_of(*frame.function), frame));
  }

  LocationId location_in(FunctionId function, const SourceFrame& frame) {
    if (options_.lines && options_.keep_line_costs && !frame.file.empty()) {
      return builder_.location(function, file_id(frame.file), frame.line);
    }
    if (function != last_function_) last_location_ = builder_.location(last_function_ = function);
    return last_location_;
  }

  // By where the text is, which saves hashing a long path for every frame.
  FileId file_id(std::string_view path) {
    if (path.empty()) return {};
    const auto [entry, added] = files_.try_emplace(path.data());
    if (added) entry->second = builder_.file(path);
    return entry->second;
  }

  FunctionId add_function(std::string_view symbol, std::string_view file, std::uint32_t line) {
    symbol = symbol.substr(0, limits::name_bytes);
    const std::string demangled = options_.demangle && is_mangled(symbol) ? demangle(symbol) : std::string();
    const bool renamed = !demangled.empty() && demangled != symbol && demangled.size() <= limits::name_bytes;
    const FunctionId id = builder_.function(renamed ? demangled : symbol, module_.module, file_id(file));
    Function& function = builder_.profile().functions[id];
    if (renamed && function.mangled_name.empty()) function.mangled_name = symbol;
    if (options_.lines && function.line == 0) function.line = line;
    return id;
  }

  FunctionId function_of(const Symbol& symbol) {
    const std::span<const SourceFrame> frames = frames_at(symbol.start);
    const SourceFunction* described = frames.empty() ? nullptr : frames.front().function;
    if (described && !described->file.empty()) {
      // Instances of a template for different lambdas can share both name and line.
      if (options_.inlines && !is_mangled(described->name) && !contains(described->name, "lambda")) {
        symbol_names_.try_emplace(key_of(*described), symbol.name);
      }
      return add_function(symbol.name, described->file, described->line);
    }
    const bool has_line = !frames.empty() && !frames.front().file.empty();
    const std::string_view file = has_line ? frames.front().file : symbol.file;
    if (options_.inlines && query_.binary) undeclared_files_.try_emplace(symbol.name, file);
    return add_function(symbol.name, file, 0);
  }

  // Debug information may know a function by an alias of its symbol, or without the parameters that a mangled name
  // has. Its inlined copies take the symbol's name, so that it has one row.
  std::string_view name_of(const SourceFunction& function) const {
    if (is_mangled(function.name)) return function.name;
    const Symbol* copy =
        function.standalone_copy ? module_.code->symbol_table()->find(*function.standalone_copy) : nullptr;
    const auto sampled = symbol_names_.find(key_of(function));
    std::string_view name = function.name;
    if (copy && copy->start == function.standalone_copy) {
      name = copy->name;
    } else if (sampled != symbol_names_.end()) {
      name = sampled->second;
    }
    // Dots belong to the names of Go and of Rust's legacy mangling.
    if (name == function.name || demangle(name).find('.') == std::string::npos) return name;
    return without_clone_suffix(name);
  }

  FunctionId function_of(const SourceFunction& function) {
    const auto [entry, added] = functions_.try_emplace(&function);
    if (!added) return entry->second;
    const std::string_view name = function.name.empty() ? pseudo::unknown : name_of(function);
    const auto undeclared = function.file.empty() ? undeclared_files_.find(name) : undeclared_files_.end();
    return entry->second = add_function(
               name, undeclared == undeclared_files_.end() ? function.file : undeclared->second, function.line);
  }

  using Declaration = std::tuple<std::string_view, std::string_view, std::uint32_t>;
  static Declaration key_of(const SourceFunction& function) { return {function.name, function.file, function.line}; }

  ProfileBuilder& builder_;
  const ModuleAddresses& module_;
  const SourceQuery& query_;
  const SourceFrames& source_;
  const LoadOptions& options_;
  std::size_t next_query_ = 0;
  FunctionId last_function_;
  LocationId last_location_;
  absl::flat_hash_map<const char*, FileId> files_;
  absl::flat_hash_map<const SourceFunction*, FunctionId> functions_;
  absl::flat_hash_map<Declaration, std::string_view> symbol_names_;
  // The files of symbols whose declarations give none, as with -gline-tables-only.
  absl::flat_hash_map<std::string_view, std::string_view> undeclared_files_;
};

}  // namespace

std::vector<LocatedAddresses> locate(ProfileBuilder& builder, std::span<const ModuleAddresses> modules,
                                     const LoadOptions& options) {
  options.report("Reading symbols", -1);
  std::vector<Lookups> lookups(modules.size());
  std::vector<SourceQuery> queries(modules.size());
  parallel_for(modules.size(), options.jobs, [&](std::size_t index) {
    lookups[index] = look_up_symbols(modules[index]);
    queries[index] = source_query(*modules[index].code, lookups[index], options);
  });
  const std::vector<SourceFrames> sources = find_source_frames(queries, options);
  std::vector<LocatedAddresses> located;
  located.reserve(modules.size());
  for (std::size_t index = 0; index < modules.size(); ++index) {
    options.report("Naming functions", static_cast<double>(index) / static_cast<double>(modules.size()));
    located.push_back(ModuleLocator(builder, modules[index], queries[index], sources[index], options)
                          .locate(std::move(lookups[index])));
  }
  return located;
}

}  // namespace proflens
