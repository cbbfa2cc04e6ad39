#include "symbolize/address_locator.h"

#include <algorithm>

#include "support/ordered_pipeline.h"
#include "symbolize/debug_findings.h"
#include "symbolize/function_rows.h"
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
  };
  std::vector<Given> sorted;
  sorted.reserve(module.addresses.size());
  for (const Address address : module.addresses) sorted.push_back({address, static_cast<std::uint32_t>(sorted.size())});
  sort_by_address(sorted, &Given::address);

  Lookups lookups;
  lookups.rows.resize(sorted.size());
  for (const Given& given : sorted) {
    if (lookups.addresses.empty() || lookups.addresses.back() != given.address)
      lookups.addresses.push_back(given.address);
    lookups.rows[given.index] = lookups.addresses.size() - 1;
  }
  const SymbolTable* table = sorted.empty() ? nullptr : module.code->symbol_table();
  lookups.symbols = table ? table->find_all(lookups.addresses) : std::vector<const Symbol*>(lookups.addresses.size());
  return lookups;
}

std::vector<const Symbol*> distinct_symbols(const Lookups& lookups) {
  std::vector<const Symbol*> symbols;
  std::ranges::unique_copy(lookups.symbols, std::back_inserter(symbols));
  std::erase(symbols, nullptr);
  return symbols;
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

// Adds one module's rows to the profile. Only locate() touches the builder.
class ModuleLocator {
 public:
  ModuleLocator(ProfileBuilder& builder, const ModuleAddresses& module, Lookups lookups, const SourceQuery& query,
                const SourceFrames& source, const LoadOptions& options)
      : builder_(builder),
        module_(module.module),
        table_(module.code->symbol_table()),
        lookups_(std::move(lookups)),
        query_(query),
        source_(source),
        keeps_lines_(options.lines && options.keep_line_costs),
        rows_(builder, module_, table_, distinct_symbols(lookups_), source, options) {}

  LocatedAddresses locate() {
    std::vector<FunctionId> functions(lookups_.addresses.size());
    for (std::size_t row = 0; row < functions.size(); ++row) {
      const Symbol* symbol = lookups_.symbols[row];
      if (!symbol) continue;
      const std::span<const SourceFrame> frames = frames_at(symbol->start);
      const bool is_new = row == 0 || symbol != lookups_.symbols[row - 1];
      functions[row] = is_new ? rows_.of(*symbol, frames.empty() ? nullptr : frames.data()) : functions[row - 1];
    }
    LocatedAddresses located(std::move(lookups_.rows));
    next_query_ = 0;
    for (std::size_t row = 0; row < functions.size(); ++row) {
      add_locations(lookups_.addresses[row], lookups_.symbols[row], functions[row], located);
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
      function = described ? rows_.of(*frames.front().function) : builder_.function(pseudo::unknown, module_);
    }
    if (frames.empty()) {
      const SymbolLine* line = symbol ? table_->line_at(*symbol, address) : nullptr;
      located.add(location_in(function, line ? SourceFrame{nullptr, line->file, line->line} : SourceFrame()));
      return;
    }
    located.add(location_in(function, frames.front()));
    for (const SourceFrame& frame : frames.subspan(1)) located.add(location_in(rows_.of(*frame.function), frame));
  }

  LocationId location_in(FunctionId function, const SourceFrame& frame) {
    if (keeps_lines_ && !frame.file.empty()) {
      // Under link-time optimisation, only the declaration's path may have gone through -fdebug-prefix-map.
      const FileId declared = builder_.profile().functions[function].file;
      const std::string_view path = builder_.profile().file_name(declared);
      const bool is_same = declared && frame.file.size() > path.size() && frame.file.ends_with(path) &&
                           frame.file[frame.file.size() - path.size() - 1] == '/';
      return builder_.location(function, is_same ? declared : rows_.file(frame.file), frame.line);
    }
    if (function != last_function_) last_location_ = builder_.location(last_function_ = function);
    return last_location_;
  }

  ProfileBuilder& builder_;
  ModuleId module_;
  const SymbolTable* table_;
  Lookups lookups_;
  const SourceQuery& query_;
  const SourceFrames& source_;
  bool keeps_lines_;
  FunctionRows rows_;
  std::size_t next_query_ = 0;
  FunctionId last_function_;
  LocationId last_location_;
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
  std::vector<LocatedAddresses> located(modules.size());
  struct Turn {
    std::size_t index = 0;
    std::optional<ModuleLocator> locator;
  };
  std::size_t next = 0;
  run_ordered_pipeline<Turn>(
      std::min<std::size_t>(resolve_jobs(options.jobs), modules.size()),
      [&](Turn& turn) {
        while (next < modules.size() && modules[next].addresses.empty()) ++next;
        return (turn.index = next++) < modules.size();
      },
      [&](Turn& turn, std::size_t /*worker*/) {
        const std::size_t index = turn.index;
        turn.locator.emplace(builder, modules[index], std::move(lookups[index]), queries[index], sources[index],
                             options);
      },
      [&](Turn& turn) {
        const std::size_t index = turn.index;
        options.report("Naming functions", static_cast<double>(index) / static_cast<double>(modules.size()));
        if (options.inlines && !sources[index].gap.empty())
          note_incomplete_debug_info(builder.profile(), modules[index].module, sources[index].gap);
        located[index] = turn.locator->locate();
      });
  return located;
}

}  // namespace proflens
