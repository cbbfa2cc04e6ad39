#include "binary/symbol_table.h"

#include <algorithm>

namespace proflens {
namespace {

void drop_aliases_and_close_ends(std::vector<Symbol>& symbols) {
  const auto aliases = std::ranges::unique(symbols, {}, &Symbol::start);
  symbols.erase(aliases.begin(), aliases.end());
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    Symbol& symbol = symbols[index];
    if (symbol.end <= symbol.start)
      symbol.end = index + 1 < symbols.size() ? symbols[index + 1].start : symbol.start + 1;
  }
}

// The symbol that starts later wins, and one that encloses it resumes afterwards.
std::vector<Symbol> without_overlaps(const std::vector<Symbol>& symbols) {
  std::vector<Symbol> pieces;
  pieces.reserve(symbols.size());
  std::vector<const Symbol*> open;
  Address done;
  const auto advance_to = [&](Address limit) {
    while (!open.empty() && done < limit) {
      const Symbol& innermost = *open.back();
      if (innermost.end > done) {
        pieces.push_back(innermost);
        pieces.back().start = done;
        pieces.back().end = done = std::min(innermost.end, limit);
      }
      if (innermost.end <= done) open.pop_back();
    }
    done = limit;
  };
  for (const Symbol& symbol : symbols) {
    advance_to(symbol.start);
    open.push_back(&symbol);
  }
  advance_to(Address(UINT64_MAX));
  return pieces;
}

}  // namespace

SymbolTable::SymbolTable(std::vector<Symbol> symbols, std::shared_ptr<const void> storage,
                         std::vector<SymbolLine> lines)
    : symbols_(std::move(symbols)), lines_(std::move(lines)), storage_(std::move(storage)) {
  if (!std::ranges::is_sorted(symbols_, {}, &Symbol::start)) std::ranges::stable_sort(symbols_, {}, &Symbol::start);
  drop_aliases_and_close_ends(symbols_);
  const auto overlap = [](const Symbol& first, const Symbol& second) { return first.end > second.start; };
  if (std::ranges::adjacent_find(symbols_, overlap) != symbols_.end()) symbols_ = without_overlaps(symbols_);
  starts_.reserve(symbols_.size());
  for (const Symbol& symbol : symbols_) starts_.push_back(symbol.start);
}

const Symbol* SymbolTable::find(Address address) const {
  if (starts_.empty()) return nullptr;
  // A binary search without branches, which would be mispredicted half of the time.
  std::size_t first = 0;
  for (std::size_t count = starts_.size(); count > 1; count -= count / 2) {
    first += starts_[first + count / 2] <= address ? count / 2 : 0;
  }
  const Symbol& symbol = symbols_[first];
  return symbol.start <= address && address < symbol.end ? &symbol : nullptr;
}

const SymbolLine* SymbolTable::line_at(const Symbol& symbol, Address address) const {
  const auto after = std::ranges::upper_bound(lines_, address, {}, &SymbolLine::start);
  return after != lines_.begin() && after[-1].start >= symbol.start ? &after[-1] : nullptr;
}

}  // namespace proflens
