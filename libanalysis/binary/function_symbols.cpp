#include "binary/function_symbols.h"

#include <elf.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <tuple>

namespace proflens {
namespace {

// Small, so that sorting is quick.
struct Candidate {
  Address start;
  std::uint32_t index = 0;
  // The row of the STT_FILE symbol that it comes under, or 0.
  std::uint32_t file_index : 28 = 0;
  std::uint32_t source : 4 = 0;
};

// Mapping symbols such as $t and $x.1, and labels that the compiler made up.
bool is_marker(std::string_view name) { return name.empty() || name.starts_with('$') || name.starts_with(".L"); }

// The function that a PowerPC linker's stub, such as "00000018.plt_call.puts", leads to.
std::string_view target_of_named_stub(std::string_view name) {
  for (const std::string_view kind : {".plt_call.", ".plt_call32.", ".plt_pic32."}) {
    if (const std::size_t at = name.find(kind); at != std::string_view::npos) return name.substr(at + kind.size());
  }
  return {};
}

struct MadeNames {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver{memory};
};

class Chooser {
 public:
  Chooser(const ElfFile& image, std::span<const SymbolSource> sources) : image_(image), sources_(sources) {
    for (std::size_t source = 0; source < sources.size(); ++source) gather(source);
    sort_by_address(candidates_, &Candidate::start);
  }

  SymbolTable table(const GotSlots& slots) {
    const std::vector<Symbol> stubs = stub_symbols(slots);
    std::vector<Symbol> symbols;
    symbols.reserve(candidates_.size() + stubs.size());
    auto stub = stubs.begin();
    Address covered;
    const auto add = [&](const Symbol& symbol) {
      covered = std::max(covered, symbol.end);
      symbols.push_back(symbol);
    };
    for (auto first = candidates_.begin(), last = first; first != candidates_.end(); first = last) {
      last =
          std::find_if(first, candidates_.end(), [&](const Candidate& other) { return other.start != first->start; });
      for (; stub != stubs.end() && stub->start <= first->start; ++stub) add(*stub);
      for (auto next = first; next != last; ++next) look_ahead({next, candidates_.end()});
      const Candidate& best = preferred({first, last});
      Symbol symbol = symbol_of(best);
      if (symbol.end == symbol.start) {
        // A label inside a function is no function.
        if (symbol.start < covered) continue;
        const Section& section = *row(best).section;
        symbol.end = sources_[best.source].is_complete ? section.address + section.size : symbol.start + 1;
        if (last != candidates_.end()) symbol.end = std::min(symbol.end, last->start);
        if (stub != stubs.end()) symbol.end = std::min(symbol.end, stub->start);
      }
      if (symbol.end > symbol.start) add(symbol);
    }
    symbols.insert(symbols.end(), stub, stubs.end());
    return {std::move(symbols), made_names_};
  }

 private:
  [[gnu::flatten]] void gather(std::size_t source) {
    const ElfSymbols& symbols = sources_[source].symbols;
    candidates_.reserve(candidates_.size() + symbols.size());
    std::uint32_t file_index = 0;
    for (std::uint32_t index = 0; index < symbols.size(); ++index) {
      symbols.prefetch_row(index + 128);
      const ElfSymbol symbol = symbols[index];
      if (symbol.type == STT_FILE) file_index = index;
      const std::optional<Address> start = code_address(image_, symbol);
      if (!start || symbol.name_offset == 0) continue;
      // mold gives mapping symbols the type of a function.
      const bool may_be_marker = symbol.type == STT_NOTYPE || image_.architecture() == Architecture::arm;
      if (may_be_marker && is_marker(symbols.name(symbol))) continue;
      // A hidden symbol was global in its object file, and a linker may list it under any file.
      const bool is_static = symbol.binding == STB_LOCAL && !symbol.is_hidden;
      candidates_.push_back({*start, index, is_static ? file_index : 0, static_cast<std::uint32_t>(source)});
    }
  }

  [[nodiscard]] const ElfSymbols& table_of(const Candidate& candidate) const {
    return sources_[candidate.source].symbols;
  }
  [[nodiscard]] ElfSymbol row(const Candidate& candidate) const { return table_of(candidate)[candidate.index]; }

  // In order of address, rows lie all over their table. Names are read only to choose between aliases.
  void look_ahead(std::span<const Candidate> rest) const {
    constexpr std::size_t to_name = 24, to_row = 2 * to_name;
    if (rest.size() <= to_row) return;
    table_of(rest[to_row]).prefetch_row(rest[to_row].index);
    if (const Candidate& soon = rest[to_name];
        soon.start == rest[to_name - 1].start || soon.start == rest[to_name + 1].start)
      table_of(soon).prefetch_name(row(soon));
  }

  // The alias that a programmer would write: malloc, not __libc_malloc; free, not cfree; strchr, not index.
  [[nodiscard]] const Candidate& preferred(std::span<const Candidate> aliases) const {
    if (aliases.size() == 1) return aliases.front();
    const auto rank = [&](const Candidate& candidate) {
      const ElfSymbol symbol = row(candidate);
      const std::string_view name = table_of(candidate).name(symbol);
      // The vdso's own prefix tells its functions from the C library's wrappers of the same names.
      return std::tuple(symbol.size == 0, !name.starts_with("__vdso_"), symbol.type == STT_NOTYPE,
                        symbol.binding == STB_LOCAL, table_of(candidate).is_old_version(candidate.index),
                        name.find_first_not_of('_'), symbol.binding == STB_WEAK, name.size(), name, candidate.index);
    };
    const Candidate* best = &aliases.front();
    auto best_rank = rank(*best);
    for (const Candidate& alias : aliases.subspan(1)) {
      if (const auto alias_rank = rank(alias); alias_rank < best_rank)
        std::tie(best, best_rank) = std::pair(&alias, alias_rank);
    }
    return *best;
  }

  Symbol symbol_of(const Candidate& candidate) {
    const ElfSymbols& symbols = table_of(candidate);
    const ElfSymbol elf = row(candidate);
    Symbol symbol{candidate.start, candidate.start + elf.size, symbols.unread_name(elf)};
    if (candidate.file_index != 0) {
      // GCC's name for a unit that link-time optimisation put together.
      if (const std::string_view file = symbols.name(symbols[candidate.file_index]); file != "<artificial>")
        symbol.set_file(file);
    }
    const Architecture architecture = image_.architecture();
    symbol.is_thumb = architecture == Architecture::arm && (elf.value & 1) != 0;
    if (architecture == Architecture::powerpc || architecture == Architecture::powerpc64) {
      const std::string_view target = target_of_named_stub(symbol.name());
      if (!target.empty()) return stub_symbol({symbol.start, symbol.end}, target);
    }
    return symbol;
  }

  Symbol stub_symbol(const PltStub& stub, std::string_view target) {
    Symbol symbol{stub.start, stub.end, made_names_->saver.save(llvm::Twine(target) + "@plt")};
    symbol.is_plt_stub = true;
    symbol.is_thumb = stub.is_thumb;
    return symbol;
  }

  [[nodiscard]] std::string_view indirect_function_at(Address resolver) const {
    if (image_.architecture() == Architecture::arm) resolver.value &= ~std::uint64_t{1};
    const auto [first, last] = std::ranges::equal_range(candidates_, resolver, {}, &Candidate::start);
    std::vector<Candidate> aliases;
    std::copy_if(first, last, std::back_inserter(aliases),
                 [&](const Candidate& alias) { return row(alias).type == STT_GNU_IFUNC; });
    if (aliases.empty()) return {};
    const Candidate& best = preferred(aliases);
    return table_of(best).name(row(best));
  }

  std::vector<Symbol> stub_symbols(const GotSlots& slots) {
    std::vector<Symbol> symbols;
    const std::vector<PltStub> stubs = find_plt_stubs(image_, slots);
    for (const PltStub& stub : stubs) prefetch(slots.at(stub.slot).symbol.rest_of_table.data(), 0);
    for (const PltStub& stub : stubs) {
      const SlotTarget& target = slots.at(stub.slot);
      std::string_view name = target.symbol.read();
      if (name.empty()) name = indirect_function_at(target.resolver);
      if (!name.empty()) symbols.push_back(stub_symbol(stub, name));
    }
    sort_by_address(symbols, &Symbol::start);
    return symbols;
  }

  const ElfFile& image_;
  std::span<const SymbolSource> sources_;
  std::vector<Candidate> candidates_;
  std::shared_ptr<MadeNames> made_names_ = std::make_shared<MadeNames>();
};

}  // namespace

std::optional<Address> code_address(const ElfFile& image, const ElfSymbol& symbol) {
  const bool is_function = symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
  if (!symbol.section || (!is_function && symbol.type != STT_NOTYPE)) return std::nullopt;
  const Address address(symbol.value);
  if (symbol.section->executable) {
    if (address - symbol.section->address >= symbol.section->size) return std::nullopt;
    return image.architecture() == Architecture::arm ? Address(address.value & ~std::uint64_t{1}) : address;
  }
  // In the first PowerPC64 ABI a function's symbol names a descriptor, which begins with the address of its code.
  if (!is_function || symbol.section->name != ".opd") return std::nullopt;
  const Bytes descriptor = image.bytes_at(address);
  if (descriptor.size() < 8) return std::nullopt;
  return Address(image.cursor(descriptor).u64());
}

SymbolTable function_symbols(const ElfFile& image, std::span<const SymbolSource> sources, const GotSlots& slots) {
  return Chooser(image, sources).table(slots);
}

}  // namespace proflens
