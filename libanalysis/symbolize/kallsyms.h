// kallsyms.h: the code symbols of a kernel and its modules, from text in the form of /proc/kallsyms or System.map.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "binary/symbol_table.h"

namespace proflens {

class Kallsyms {
 public:
  struct Part {
    // Of a module's code.
    Address lowest;
    std::shared_ptr<const SymbolTable> symbols;
  };

  // `storage` keeps the text alive. Lines of another form are skipped.
  Kallsyms(std::string_view text, const std::shared_ptr<const void>& storage);

  // The kernel itself has the empty name. Null if it has no symbols.
  [[nodiscard]] const Part* part(std::string_view module_name) const;
  // Of a symbol of the kernel itself, under any of its aliases.
  [[nodiscard]] std::optional<Address> address_of(std::string_view name) const;
  // Whether it lists symbols but not their addresses, as it does for a user whom kptr_restrict excludes.
  [[nodiscard]] bool is_hidden() const { return has_hidden_symbols_ && parts_.empty(); }

 private:
  std::string_view text_;
  std::shared_ptr<const void> storage_;
  std::map<std::string_view, Part> parts_;
  bool has_hidden_symbols_ = false;
};

}  // namespace proflens
