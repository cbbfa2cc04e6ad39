// binary.h: a program or library together with its separate debug file. Loads lazily; safe to share between threads.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace proflens {

class SearchPlaces;

class Binary {
 public:
  // `debug_file` and `places` may be null.
  Binary(std::shared_ptr<const ElfFile> image, std::shared_ptr<const ElfFile> debug_file,
         std::shared_ptr<const SearchPlaces> places = nullptr);
  ~Binary();

  // The file that ran. If only its debug file was found, that one: it has segments, but no bytes of code.
  [[nodiscard]] const ElfFile& image() const;
  [[nodiscard]] const ElfFile* debug_file() const;
  // Whichever of the two has DWARF, or null.
  [[nodiscard]] const ElfFile* dwarf_file() const;
  // Where to look for the further files that the debug information refers to.
  [[nodiscard]] const SearchPlaces& places() const;

  // Functions from .symtab, .dynsym and MiniDebugInfo, and PLT stubs.
  [[nodiscard]] const SymbolTable& symbols() const;
  // Whether there is more than .dynsym.
  [[nodiscard]] bool has_full_symbols() const;
  // Where this binary defines a function of this name, under any of its aliases. A versioned name can have several.
  [[nodiscard]] std::vector<Address> addresses_of(std::string_view name) const;
  // Whether the name is an indirect function here, so that its address is that of a resolver.
  [[nodiscard]] bool is_indirect_function(std::string_view name) const;
  // Whether the binary takes a symbol of this name from a library.
  [[nodiscard]] bool imports(std::string_view name) const;
  // The symbol that the dynamic linker stores in this GOT slot; empty if none.
  [[nodiscard]] std::string_view symbol_in_slot(Address slot) const;

 private:
  struct Loaded;
  std::unique_ptr<Loaded> loaded_;
};

}  // namespace proflens
