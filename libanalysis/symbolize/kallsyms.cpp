#include "symbolize/kallsyms.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "support/line_reader.h"
#include "support/text.h"

namespace proflens {
namespace {

bool is_code(char type) { return type == 't' || type == 'T' || type == 'w' || type == 'W'; }

// "ADDRESS TYPE NAME", and for a module's symbol a tab and "[MODULE]".
struct Entry {
  Address address;
  char type = 0;
  std::string_view name;
  std::string_view module;

  [[nodiscard]] bool is_own() const { return module.empty() && address != Address(); }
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
std::vector<Symbol> symbols_of(std::vector<Entry> entries) {
  sort_by_address(entries, &Entry::address);
  std::vector<Symbol> symbols;
  for (const Entry& entry : entries) {
    if (!symbols.empty() && symbols.back().end == Address() && entry.address > symbols.back().start &&
        !entry.name.starts_with('$')) {
      symbols.back().end = entry.address;
    }
    if (!is_code(entry.type) || names_no_function(entry.name)) continue;
    if (symbols.empty() || symbols.back().start != entry.address) {
      symbols.emplace_back(entry.address, Address(), entry.name);
    } else if (is_better_alias(entry.name, symbols.back().name())) {
      symbols.back() = {entry.address, symbols.back().end, entry.name};
    }
  }
  if (!symbols.empty() && symbols.back().end == Address())
    symbols.back().end = Address(symbols.back().start.value | 0xfff) + 1;
  return symbols;
}

std::vector<Entry> own_entries(std::string_view text) {
  std::vector<Entry> entries;
  for (LineReader lines(text, "kallsyms"); const auto line = lines.next();) {
    if (const std::optional<Entry> entry = parse_entry(*line); entry && entry->is_own()) entries.push_back(*entry);
  }
  return entries;
}

// The kernel's own lines come in order of address, and samples fall in few of them. So they are only cut into pieces,
// each of which begins with a function.
class OwnLines {
 public:
  // Takes a line without parsing it, if it plainly goes on with the piece.
  bool take_unparsed(std::string_view line) {
    constexpr std::size_t lines_per_piece = 32;
    const std::size_t width = last_digits_.size();
    if (starts_.empty() || line.size() < width + 4 || line[width] != ' ' || line.back() == ']' || line.back() == ' ' ||
        (lines_in_piece_ >= lines_per_piece && is_code(line[width + 1])) || line.substr(0, width) < last_digits_)
      return false;
    last_digits_ = line.substr(0, width);
    ++lines_in_piece_;
    return true;
  }

  void take(std::string_view line, const Entry& entry) {
    line = trim(line);
    const std::string_view digits = line.substr(0, line.find(' '));
    const std::string_view before = std::exchange(last_digits_, digits);
    is_ordered_ = is_ordered_ && (before.empty() || (digits.size() == before.size() && digits >= before));
    if (digits == before && !starts_.empty()) return;
    if (!is_code(entry.type) || names_no_function(entry.name)) return;
    starts_.push_back(entry.address);
    first_lines_.push_back(line);
    lines_in_piece_ = 0;
  }

  // Null if there is no function.
  std::shared_ptr<const SymbolTable> table(std::string_view text, const std::shared_ptr<const void>& storage) && {
    if (starts_.empty()) return nullptr;
    if (!is_ordered_) return std::make_shared<SymbolTable>(symbols_of(own_entries(text)), storage);
    const auto read_piece = [text, storage, lines = std::move(first_lines_)](std::size_t piece) {
      // With the next piece's first line, which ends the last symbol.
      const std::string_view last = piece + 1 < lines.size() ? lines[piece + 1] : text;
      const std::string_view part(std::to_address(lines[piece].begin()), std::to_address(last.end()));
      return SymbolTable(symbols_of(own_entries(part)), storage);
    };
    return std::make_shared<SymbolTable>(SymbolTable::in_pieces(std::move(starts_), read_piece));
  }

 private:
  std::vector<Address> starts_;
  std::vector<std::string_view> first_lines_;
  std::string_view last_digits_;
  std::size_t lines_in_piece_ = 0;
  bool is_ordered_ = true;
};

}  // namespace

Kallsyms::Kallsyms(std::string_view text, const std::shared_ptr<const void>& storage) : text_(text), storage_(storage) {
  OwnLines own;
  std::map<std::string_view, std::vector<Entry>> modules;
  for (LineReader lines(text, "kallsyms"); const auto line = lines.next();) {
    prefetch(line->data(), 2048);
    if (own.take_unparsed(*line)) continue;
    const std::optional<Entry> entry = parse_entry(*line);
    if (!entry) continue;
    if (entry->is_own()) {
      own.take(*line, *entry);
    } else if (entry->address == Address()) {
      has_hidden_symbols_ = true;
    } else {
      modules[entry->module].push_back(*entry);
    }
  }
  if (auto table = std::move(own).table(text, storage)) parts_[""].symbols = std::move(table);
  for (auto& [name, entries] : modules) {
    Address lowest(UINT64_MAX);
    for (const Entry& entry : entries) {
      if (is_code(entry.type)) lowest = std::min(lowest, entry.address);
    }
    std::vector<Symbol> symbols = symbols_of(std::move(entries));
    if (!symbols.empty()) parts_[name] = {lowest, std::make_shared<SymbolTable>(std::move(symbols), storage)};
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
