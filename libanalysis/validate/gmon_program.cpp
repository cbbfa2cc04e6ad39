#include "validate/gmon_program.h"

#include <elf.h>

#include <algorithm>

#include "binary/elf_tables.h"
#include "support/text.h"

namespace proflens::gmon {

bool is_profiling_runtime(std::string_view symbol) {
  if (symbol.starts_with('.')) symbol.remove_prefix(1);
  return symbol.starts_with("mcount") ? symbol.size() == 6 || symbol[6] == '@' || symbol[6] == '$'
                                      : symbol.starts_with('_') && !symbol.starts_with("_Z") &&
                                            (contains(symbol, "_mcount") || contains(symbol, "_fentry_"));
}

bool KnownCall::is_of_mcount() const { return is_profiling_runtime(name); }

Program::Program(std::shared_ptr<const Binary> binary)
    : binary_(std::move(binary)),
      is_static_(!image().dynamic_value(DT_NEEDED) && image().has_code_bytes()),
      can_decode_(proflens::can_decode(*binary_)) {}

bool Program::uses_glibc() const { return image().section(".note.ABI-tag") || binary_->imports("__libc_start_main"); }

std::vector<std::string_view> Program::used_among(std::initializer_list<std::string_view> functions) const {
  std::vector<std::string_view> used;
  std::ranges::copy_if(functions, std::back_inserter(used), [&](std::string_view name) {
    return is_static_ ? !binary_->addresses_of(name).empty() : binary_->imports(name);
  });
  return used;
}

bool Program::is_linked_for_profiling() const {
  return !used_among({"__monstartup", "monstartup", "_mcleanup"}).empty();
}

bool Program::is_compiled_for_profiling() const {
  return !used_among({"mcount", "_mcount", "__mcount", "__gnu_mcount_nc", "__fentry__", "__mcount_internal"}).empty();
}

// The start-up code that -pg links in defines __gmon_start__, which every other program leaves undefined.
bool Program::chooses_its_range() const {
  if (is_static_) return is_linked_for_profiling() && binary_->addresses_of("__gmon_start__").empty();
  return binary_->imports("monstartup") || (binary_->imports("__monstartup") && binary_->imports("__gmon_start__"));
}

std::vector<Address> Program::text_ends() const {
  for (const ElfFile* file : {&image(), binary_->debug_file()}) {
    const ElfSymbols symbols = file ? ElfSymbols(*file, file->section_of_type(SHT_SYMTAB)) : ElfSymbols();
    for (std::size_t index = 0; index < symbols.size(); ++index) {
      const ElfSymbol symbol = symbols[index];
      if (symbol.type == STT_NOTYPE && symbol.value != 0 && symbols.name(symbol) == "etext")
        return {Address(symbol.value)};
    }
  }
  // gold puts it at the end of the segment, and the other linkers after the last section of code.
  std::vector<Address> ends(1);
  for (const Section& section : image().sections()) {
    if (section.executable) ends.front() = std::max(ends.front(), section.address + section.size);
  }
  for (const Segment& segment : image().segments()) {
    if (segment.type == PT_LOAD && segment.executable) ends.push_back(segment.address + segment.memory_size);
  }
  return ends;
}

std::uint64_t Program::code_alignment() const {
  switch (image().architecture()) {
    case Architecture::aarch64:
    case Architecture::powerpc:
    case Architecture::powerpc64:
      return 4;
    case Architecture::arm:
      return 2;
    default:
      return 1;
  }
}

KnownCall Program::target_of(const Transfer& transfer) const {
  if (transfer.target == Transfer::Target::unknown) return {};
  if (transfer.target == Transfer::Target::slot) return {.name = binary_->symbol_in_slot(transfer.address)};
  const Symbol* const target = symbols().find(transfer.address);
  // PowerPC64 calls skip two instructions, and a stub can have a second entry.
  const std::uint64_t second_entry = code_alignment() > 1 ? 8 : 0;
  if (!target || transfer.address - target->start > second_entry) return {.is_direct = true};
  return {target, target->name().substr(0, target->name().find('@')), true};
}

std::optional<KnownCall> Program::call_before(Address return_address) const {
  const std::optional<Transfer> call = proflens::call_before(*binary_, return_address);
  return call ? std::optional(target_of(*call)) : std::nullopt;
}

bool Program::may_count_calls(const Symbol& function) const {
  if (!can_decode_) return true;
  // The call comes right after the registers are saved. Clang can put it behind an early return.
  constexpr std::uint64_t longest_prologue = 512;
  const Address end = std::min(function.end, function.start + longest_prologue);
  for (Address at = function.start + code_alignment(); at <= end; at = at + code_alignment()) {
    if (const auto call = call_before(at); call && call->is_of_mcount()) return true;
  }
  return false;
}

}  // namespace proflens::gmon
