#include "symbolize/kallsyms.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "support/line_reader.h"
#include "support/text.h"

namespace proflens {
namespace {

// "ADDRESS TYPE NAME", and for a module's symbol a tab and "[MODULE]".
struct Entry {
  Address address;
  char type = 0;
  std::string_view name;
  std::string_view module;

  [[nodiscard]] bool is_code() const { return type == 't' || type == 'T' || type == 'w' || type == 'W'; }
};

std::optional<Entry> parse_entry(std::string_view line) {
  if (line.ends_with(' ')) line = trim(line);
  const std::size_t digits = line.size() > 16 && line[16] == ' ' && line[8] != ' ' ? 16 : line.find(' ');
  if (digits > 16 || line.size() < digits + 4 || line[digits + 2] != ' ') return std::nullopt;
  const auto address = parse_integer<std::uint64_t>(line.substr(0, digits), 16);
  if (!address) return std::nullopt;
  Entry entry{Address(*address), line[digits + 1], line.substr(digits + 3)};
  if (const std::size_t open = line.ends_with(']') ? entry.name.rfind('[') : 0;
      open != 0 && open != std::string_view::npos) {
    entry.module = entry.name.substr(open + 1, entry.name.size() - open - 2);
    entry.name = trim(entry.name.substr(0, open));
  }
  return entry;
}

// Padding in front of a function, ARM's mapping symbols, and the ends of the code.
bool names_no_function(std::string_view name) {
  return name.starts_with("__pfx_") || name.starts_with("__cfi_") || name.starts_with('$') || name == "_etext" ||
         name == "_einittext";
}

bool is_better_alias(std::string_view name, std::string_view other) {
  // Linker labels such as __sched_text_start share their address with a function.
  const auto rank = [](std::string_view alias) {
    return std::tuple(alias.ends_with("text_start") || alias.ends_with("text_end"), alias.find_first_not_of('_'),
                      alias.starts_with("__do_") || alias.starts_with("__ia32_"));
  };
  return rank(name) < rank(other);
}

// Symbols have no sizes: each reaches to the next entry of any kind.
class PartBuilder {
 public:
  void reserve(std::size_t count) { symbols_.reserve(count); }

  void add(const Entry& entry) {
    if (!symbols_.empty() && symbols_.back().end == Address() && entry.address > symbols_.back().start &&
        !entry.name.starts_with('$')) {
      symbols_.back().end = entry.address;
    }
    if (!entry.is_code()) return;
    lowest_ = std::min(lowest_, entry.address);
    if (names_no_function(entry.name)) return;
    if (symbols_.empty() || symbols_.back().start != entry.address) {
      symbols_.push_back({entry.address, Address(), entry.name});
    } else if (is_better_alias(entry.name, symbols_.back().name)) {
      symbols_.back().name = entry.name;
    }
  }

  [[nodiscard]] bool empty() const { return symbols_.empty(); }

  Kallsyms::Part finish(const std::shared_ptr<const void>& storage) {
    Symbol& last = symbols_.back();
    if (last.end == Address()) last.end = Address(last.start.value | 0xfff) + 1;
    return {lowest_, std::make_shared<SymbolTable>(std::move(symbols_), storage)};
  }

 private:
  std::vector<Symbol> symbols_;
  Address lowest_{UINT64_MAX};
};

}  // namespace

Kallsyms::Kallsyms(std::string_view text, const std::shared_ptr<const void>& storage) : text_(text), storage_(storage) {
  // The kernel's own symbols come in order of address, so they need no list of their own. Those of modules do not.
  std::map<std::string_view, std::vector<Entry>> unordered;
  std::map<std::string_view, PartBuilder> builders;
  PartBuilder& kernel = builders[""];
  constexpr std::size_t typical_line_bytes = 40;
  kernel.reserve(text.size() / typical_line_bytes);
  Address previous;
  LineReader lines(text, "kallsyms");
  while (const auto line = lines.next()) {
    const std::optional<Entry> entry = parse_entry(*line);
    if (!entry) continue;
    if (entry->address == Address()) {
      has_hidden_symbols_ = true;
    } else if (!entry->module.empty()) {
      unordered[entry->module].push_back(*entry);
    } else if (entry->address >= previous) {
      previous = entry->address;
      kernel.add(*entry);
    } else {
      unordered[""];
    }
  }
  if (const auto own = unordered.find(""); own != unordered.end()) {
    kernel = {};
    for (lines = LineReader(text, "kallsyms"); const auto line = lines.next();) {
      const std::optional<Entry> entry = parse_entry(*line);
      if (entry && entry->module.empty() && entry->address != Address()) own->second.push_back(*entry);
    }
  }
  for (auto& [name, entries] : unordered) {
    std::ranges::stable_sort(entries, {}, &Entry::address);
    PartBuilder& builder = builders[name];
    for (const Entry& entry : entries) builder.add(entry);
  }
  for (auto& [name, builder] : builders) {
    if (!builder.empty()) parts_[name] = builder.finish(storage);
  }
}

const Kallsyms::Part* Kallsyms::part(std::string_view module_name) const {
  const auto found = parts_.find(module_name);
  return found == parts_.end() ? nullptr : &found->second;
}

std::optional<Address> Kallsyms::address_of(std::string_view name) const {
  for (LineReader lines(text_, "kallsyms"); const auto line = lines.next();) {
    const std::optional<Entry> entry = trim(*line).ends_with(name) ? parse_entry(*line) : std::nullopt;
    if (entry && entry->name == name) return entry->address;
  }
  return std::nullopt;
}

}  // namespace proflens
