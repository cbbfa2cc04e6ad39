#include "binary/binary.h"

#include <absl/container/flat_hash_set.h>
#include <elf.h>

#include <algorithm>

#include "binary/function_symbols.h"
#include "binary/lazy.h"
#include "binary/search_places.h"
#include "support/grouping.h"
#include "support/id.h"

namespace proflens {
namespace {

const Section* full_table(const ElfFile* file) {
  const Section* table = file ? file->section_of_type(SHT_SYMTAB) : nullptr;
  return table && !table->stored.empty() ? table : nullptr;
}

// MiniDebugInfo: a compressed ELF file with the symbols that .dynsym lacks.
std::shared_ptr<const ElfFile> embedded_symbols(const ElfFile& image) {
  const Bytes packed = image.contents(".gnu_debugdata");
  try {
    return packed.empty() ? nullptr : ElfFile::from_memory(std::string(as_text(packed)), image.path());
  } catch (const Error&) {
    return nullptr;
  }
}

struct Tables {
  std::shared_ptr<const ElfFile> embedded;
  std::vector<SymbolSource> sources;
};

Tables tables_of(const ElfFile& image, const ElfFile* debug_file) {
  Tables tables;
  const ElfFile* owner = full_table(debug_file) ? debug_file : full_table(&image) ? &image : nullptr;
  if (!owner) {
    tables.embedded = embedded_symbols(image);
    owner = tables.embedded.get();
  }
  const ElfSymbols full = owner ? ElfSymbols(*owner, full_table(owner)) : ElfSymbols();
  const ElfSymbols dynamic(image, image.section_of_type(SHT_DYNSYM));
  // A full table repeats the dynamic one, unless it was thinned out.
  const bool repeats_dynamic = !tables.embedded && full.size() >= dynamic.size();
  tables.sources.push_back({full, repeats_dynamic || tables.embedded});
  if (!repeats_dynamic) tables.sources.push_back({dynamic, false});
  return tables;
}

// Finds functions by name. It holds only rows, since it is built for each library to answer a few questions.
class NameIndex {
 public:
  NameIndex(const ElfFile& image, std::span<const SymbolSource> sources) {
    std::vector<std::pair<Bucket, Row>> rows;
    for (const SymbolSource& source : sources) buckets_ += source.symbols.size() / 4;
    for (const SymbolSource& source : sources) {
      for (std::size_t index = 0; index < source.symbols.size(); ++index) {
        const ElfSymbol symbol = source.symbols[index];
        if (code_address(image, symbol))
          rows.emplace_back(bucket_of(source.symbols.name(symbol)), Row{&source.symbols, index});
      }
    }
    rows_ = Grouping<Bucket, Row>(buckets_, [&](auto add) {
      for (const auto& [bucket, row] : rows) add(bucket, row);
    });
  }

  [[nodiscard]] std::vector<ElfSymbol> find(std::string_view name) const {
    std::vector<ElfSymbol> found;
    for (const Row& row : rows_[bucket_of(name)]) {
      const ElfSymbol symbol = (*row.table)[row.index];
      if (row.table->name(symbol) == name) found.push_back(symbol);
    }
    return found;
  }

 private:
  using Bucket = Id<struct BucketTag>;
  struct Row {
    const ElfSymbols* table = nullptr;
    std::size_t index = 0;
  };

  [[nodiscard]] Bucket bucket_of(std::string_view name) const {
    return Bucket(absl::Hash<std::string_view>()(name) % buckets_);
  }

  std::size_t buckets_ = 1;
  Grouping<Bucket, Row> rows_;
};

absl::flat_hash_set<std::string_view> imports_of(const ElfFile& image) {
  absl::flat_hash_set<std::string_view> names;
  const ElfSymbols symbols(image, image.section_of_type(SHT_DYNSYM));
  for (std::size_t index = 1; index < symbols.size(); ++index) {
    if (const ElfSymbol symbol = symbols[index]; !symbol.section) names.insert(symbols.name(symbol));
  }
  return names;
}

}  // namespace

struct Binary::Loaded {
  [[nodiscard]] std::span<const SymbolSource> sources() const {
    return lazy_tables.get([&] { return tables_of(*image, debug_file.get()); }).sources;
  }
  [[nodiscard]] const GotSlots& slots() const {
    return lazy_slots.get([&] { return read_got_slots(*image); });
  }
  [[nodiscard]] const NameIndex& names() const {
    return lazy_names.get([&] { return NameIndex(*image, sources()); });
  }

  std::shared_ptr<const ElfFile> image;
  std::shared_ptr<const ElfFile> debug_file;
  std::shared_ptr<const SearchPlaces> places;
  Lazy<Tables> lazy_tables;
  Lazy<GotSlots> lazy_slots;
  Lazy<NameIndex> lazy_names;
  Lazy<SymbolTable> symbols;
  Lazy<absl::flat_hash_set<std::string_view>> imports;
};

Binary::Binary(std::shared_ptr<const ElfFile> image, std::shared_ptr<const ElfFile> debug_file,
               std::shared_ptr<const SearchPlaces> places)
    : loaded_(std::make_unique<Loaded>()) {
  loaded_->places = places ? std::move(places) : std::make_shared<SearchPlaces>(SearchPaths(), image->path());
  loaded_->image = std::move(image);
  loaded_->debug_file = std::move(debug_file);
}

Binary::~Binary() = default;

const ElfFile& Binary::image() const { return *loaded_->image; }
const ElfFile* Binary::debug_file() const { return loaded_->debug_file.get(); }
const SearchPlaces& Binary::places() const { return *loaded_->places; }

const ElfFile* Binary::dwarf_file() const {
  return debug_file() && debug_file()->has_dwarf() ? debug_file() : image().has_dwarf() ? &image() : nullptr;
}

const SymbolTable& Binary::symbols() const {
  return loaded_->symbols.get([&] { return function_symbols(image(), loaded_->sources(), loaded_->slots()); });
}

bool Binary::has_full_symbols() const {
  return full_table(debug_file()) || full_table(&image()) || image().section(".gnu_debugdata");
}

std::vector<Address> Binary::addresses_of(std::string_view name) const {
  std::vector<Address> addresses;
  for (const ElfSymbol& symbol : loaded_->names().find(name)) addresses.push_back(*code_address(image(), symbol));
  std::ranges::sort(addresses);
  addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
  return addresses;
}

bool Binary::is_indirect_function(std::string_view name) const {
  return std::ranges::any_of(loaded_->names().find(name),
                             [](const ElfSymbol& symbol) { return symbol.type == STT_GNU_IFUNC; });
}

bool Binary::imports(std::string_view name) const {
  return loaded_->imports.get([&] { return imports_of(image()); }).contains(name);
}

std::string_view Binary::symbol_in_slot(Address slot) const {
  const auto found = loaded_->slots().find(slot);
  return found == loaded_->slots().end() ? std::string_view() : found->second.symbol.read();
}

}  // namespace proflens
