#include "binary/symbol_table.h"

#include <algorithm>

#include "binary/lazy.h"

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
  const auto is_untidy = [](const Symbol& first, const Symbol& second) {
    return first.end <= first.start || first.end > second.start;
  };
  if (!symbols_.empty() && (symbols_.back().end <= symbols_.back().start ||
                            std::ranges::adjacent_find(symbols_, is_untidy) != symbols_.end())) {
    sort_by_address(symbols_, &Symbol::start);
    drop_aliases_and_close_ends(symbols_);
    if (std::ranges::adjacent_find(symbols_, is_untidy) != symbols_.end()) symbols_ = without_overlaps(symbols_);
  }
  index_ = {symbols_.size(), [&](std::size_t row) { return symbols_[row].start; }};
}

struct SymbolTable::Pieces {
  [[nodiscard]] const Symbol* find(Address address) const {
    const std::size_t count = std::ranges::upper_bound(starts, address) - starts.begin();
    return count == 0
               ? nullptr
               : tables[count - 1].get([&] { return std::make_unique<SymbolTable>(read(count - 1)); })->find(address);
  }

  std::vector<Address> starts;
  std::function<SymbolTable(std::size_t)> read;
  std::vector<Lazy<std::unique_ptr<SymbolTable>>> tables{starts.size()};
};

SymbolTable SymbolTable::in_pieces(std::vector<Address> starts, std::function<SymbolTable(std::size_t)> read_piece) {
  SymbolTable table;
  table.pieces_ = std::make_shared<const Pieces>(Pieces{std::move(starts), std::move(read_piece)});
  return table;
}

const Symbol* SymbolTable::find(Address address) const {
  if (pieces_) return pieces_->find(address);
  const std::size_t rows = index_.rows_up_to(address, [&](std::size_t row) { return symbols_[row].start; });
  return rows > 0 && address < symbols_[rows - 1].end ? &symbols_[rows - 1] : nullptr;
}

std::vector<const Symbol*> SymbolTable::find_all(std::span<const Address> addresses) const {
  constexpr std::size_t look_ahead = 24;
  std::vector<const Symbol*> found(addresses.size());
  for (std::size_t at = 0; at < addresses.size(); ++at) {
    if (at + look_ahead < addresses.size()) {
      const std::size_t offset = index_.row_near(addresses[at + look_ahead]) * sizeof(Symbol);
      for (std::size_t line = 0; line < 4; ++line) prefetch(symbols_.data(), offset + (line - 1) * cache_line);
    }
    found[at] = find(addresses[at]);
    if (found[at]) found[at]->prefetch_name();
  }
  return found;
}

const SymbolLine* SymbolTable::line_at(const Symbol& symbol, Address address) const {
  const auto after = std::ranges::upper_bound(lines_, address, {}, &SymbolLine::start);
  return after != lines_.begin() && after[-1].start >= symbol.start ? &after[-1] : nullptr;
}

}  // namespace proflens
