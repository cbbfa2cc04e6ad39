#include "symbolize/rust_names.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "support/input_limits.h"
#include "support/text.h"

namespace proflens {
namespace {

// A name can refer to its own earlier parts, so 200 bytes can stand for terabytes, and LLVM prints as it parses. This
// walks the grammar and its references first, and prints nothing.
class ExpansionCheck {
 public:
  explicit ExpansionCheck(std::string_view symbol) : name_(symbol.substr(2)), rest_(name_) {}

  bool is_modest() {
    expect({Part::item});
    while (!pending_.empty() && budget_ > 0) {
      const Pending next = pending_.back();
      pending_.pop_back();
      read(next);
    }
    return budget_ > 0;
  }

 private:
  // An item is a path, a type or a generic argument: their tags differ.
  enum class Part : std::uint8_t { item, items, constant, identifier, traits, bindings, resumption };
  struct Pending {
    Part part;
    std::size_t position = 0;
  };

  void read(const Pending& next) {
    switch (next.part) {
      case Part::item:
        return read_item();
      case Part::items:
        return skip('E') ? void() : expect({Part::item, Part::items});
      case Part::constant:
        return read_constant();
      case Part::identifier:
        return read_identifier();
      case Part::traits:
        return skip('E') ? expect({Part::item}) : expect({Part::item, Part::bindings, Part::traits});
      case Part::bindings:
        return skip('p') ? expect({Part::identifier, Part::item, Part::bindings}) : void();
      case Part::resumption:
        rest_ = name_.substr(next.position);
    }
  }

  void read_item() {
    const char tag = take();
    if ((tag == 'M' || tag == 'X') && skip('s')) read_base_62();
    if ((tag == 'F' || tag == 'D') && skip('G')) spend(read_base_62());
    switch (tag) {
      case 'B':
        return follow(Part::item);
      case 'C':
        return read_identifier();
      case 'N':
        take();
        return expect({Part::item, Part::identifier});
      case 'M':
      case 'Y':
        return expect({Part::item, Part::item});
      case 'X':
        return expect({Part::item, Part::item, Part::item});
      case 'I':
      case 'T':
        return expect({Part::items});
      case 'A':
        return expect({Part::item, Part::constant});
      case 'K':
        return expect({Part::constant});
      case 'L':
        return static_cast<void>(read_base_62());
      case 'R':
      case 'Q':
        if (skip('L')) read_base_62();
        return expect({Part::item});
      case 'S':
      case 'P':
      case 'O':
        return expect({Part::item});
      case 'F':
        skip('U');
        if (skip('K') && !skip('C')) read_identifier();
        return expect({Part::items, Part::item});
      case 'D':
        return expect({Part::traits});
      default:
        if (tag < 'a' || tag > 'z') budget_ = 0;
    }
  }

  void read_constant() {
    if (skip('B')) return follow(Part::constant);
    if (take() != 'p') take_text(rest_.find('_') + 1);
  }

  void read_identifier() {
    if (skip('s')) read_base_62();
    skip('u');
    const std::string_view digits = take_text(rest_.starts_with('0') ? 1 : rest_.find_first_not_of("0123456789"));
    skip('_');
    take_text(parse_integer<std::size_t>(digits).value_or(SIZE_MAX));
  }

  void follow(Part part) {
    const std::uint64_t target = read_base_62();
    const std::size_t position = name_.size() - rest_.size();
    if (target >= position) return spend(budget_);
    pending_.push_back({Part::resumption, position});
    rest_ = name_.substr(target);
    expect({part});
  }

  std::uint64_t read_base_62() {
    if (skip('_')) return 0;
    constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    std::uint64_t value = 0;
    while (budget_ > 0 && !skip('_')) value = value * digits.size() + digits.find(take());
    return value + 1;
  }

  void expect(std::initializer_list<Part> parts) {
    std::transform(std::rbegin(parts), std::rend(parts), std::back_inserter(pending_),
                   [](Part part) { return Pending{part}; });
  }
  void spend(std::uint64_t bytes) { budget_ -= std::min(budget_, bytes); }
  std::string_view take_text(std::size_t size) {
    spend(size <= rest_.size() ? size : budget_);
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(text.size());
    return text;
  }
  char take() { return rest_.empty() ? (spend(budget_), '\0') : take_text(1).front(); }
  bool skip(char letter) { return rest_.starts_with(letter) && take() == letter; }

  std::string_view name_;
  std::string_view rest_;
  std::vector<Pending> pending_;
  // No letter prints as more than 16 bytes.
  std::uint64_t budget_ = limits::name_bytes / 16;
};

}  // namespace

std::optional<std::string> demangle_rust(std::string_view symbol) {
  if (!ExpansionCheck(symbol).is_modest()) return std::nullopt;
  const std::unique_ptr<char, void (*)(void*)> text(llvm::rustDemangle(symbol), std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

}  // namespace proflens
