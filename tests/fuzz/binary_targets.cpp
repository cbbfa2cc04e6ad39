// binary_targets.cpp: the files that a profile names: programs, debug files and lists of symbols.
#include <algorithm>

#include "binary/binary_finder.h"
#include "binary/call_site.h"
#include "binary/debug_files.h"
#include "binary/search_places.h"
#include "fuzz/targets.h"
#include "model/invariants.h"
#include "readers/load_profile.h"
#include "support/input_limits.h"
#include "support/line_reader.h"
#include "support/text.h"
#include "symbolize/demangle.h"
#include "symbolize/jit_code.h"
#include "symbolize/jit_symbols.h"
#include "symbolize/kallsyms.h"
#include "symbolize/symbolize.h"
#include "unwind/unwind_table.h"
#include "unwind/unwinder.h"
#include "validate/validate.h"

namespace proflens::fuzz {
namespace {

constexpr std::size_t most_symbols = 24;
constexpr std::uint64_t most_bytes_of_a_function = 256;

// Held on the heap, where ASan sees a read past its end. Null if it is refused.
std::shared_ptr<const Binary> binary_from(std::string_view image, const Sandbox& sandbox) {
  try {
    const std::string path = sandbox.path("program");
    const auto places = std::make_shared<const SearchPlaces>(sandbox.options().search, path);
    const auto file = ElfFile::from_memory(std::string(image), path);
    return std::make_shared<const Binary>(file, find_debug_file(*places, *file, path), places);
  } catch (const Error&) {
    return nullptr;
  }
}

std::vector<CodeRange> functions_in(const Binary& binary) {
  const Address entry = binary.image().entry_point();
  std::vector<CodeRange> ranges{{entry, entry + 32}};
  for (const Symbol& symbol : binary.symbols().symbols()) {
    if (ranges.size() == most_symbols) break;
    ranges.push_back({symbol.start, symbol.start + std::min(symbol.end - symbol.start, most_bytes_of_a_function)});
  }
  return ranges;
}

std::vector<Address> addresses_in(const CodeRange& function, std::uint64_t step) {
  std::vector<Address> addresses;
  for (Address at = function.start; function.contains(at); at = at + step) addresses.push_back(at);
  return addresses;
}

// A profile of one binary.
class Recording {
 public:
  explicit Recording(const std::shared_ptr<const Binary>& binary) {
    raw_.profile.metrics.add({"cycles"});
    raw_.profile.modules.add({.path = "/program", .status = BinaryStatus::found, .is_main = true});
    raw_.code.add({.binary = binary});
  }

  StackId push(StackId caller, FrameKind kind, Address address = {}) {
    RawFrame frame{.kind = kind, .address = address};
    if (frame.has_code() || kind == FrameKind::link_register) frame.module = ModuleId(0);
    return raw_.stacks.child(caller, raw_.frames.add(frame));
  }
  void sample(StackId caller, Address address) {
    raw_.profile.samples.push_back(
        {.weight = 1, .stack = push(caller, FrameKind::instruction, address), .metric = MetricId(0)});
  }

  void finish(bool validate, const LoadOptions& options) && {
    const std::size_t samples = raw_.profile.samples.size();
    if (validate) validate_and_repair(raw_, options);
    Profile profile = symbolize(std::move(raw_), options);
    check_and_total(profile);
    require(profile.metrics.front().total == static_cast<Cost>(samples), "a binary never changes the total");
  }

 private:
  RawProfile raw_;
};

// A program and then, optionally, its debug, split or supplementary file.
bool fuzz_elf(std::string_view input, const Sandbox& sandbox) {
  const std::vector<std::string_view> parts = parts_of(input, 2);
  sandbox.write("companion", parts[1]);
  const auto binary = binary_from(parts[0], sandbox);
  if (!binary) return false;
  static_cast<void>(binary->is_indirect_function("main") || binary->imports("puts") || binary->image().is_program());
  Recording recording(binary);
  for (const CodeRange& function : functions_in(*binary)) {
    for (const Address address : addresses_in(function, 6)) recording.sample({}, address);
  }
  std::move(recording).finish(false, sandbox.options());
  return true;
}

void unwind_some_frames(Unwinder unwinder, const UnwindTable& table) {
  std::optional<UnwindRule> rule;
  for (int left = 32; left > 0 && !unwinder.end(); --left) {
    const Address address(unwinder.state().program_counter);
    unwinder.step(table.compact_rule_at(address), [&] { return (rule = table.rule_at(address)) ? &*rule : nullptr; });
  }
}

// A program and then a stack, from which every register points at a word.
bool fuzz_unwinder(std::string_view input, const Sandbox& sandbox) {
  const std::vector<std::string_view> parts = parts_of(input, 2);
  const auto binary = binary_from(parts[0], sandbox);
  if (!binary) return false;
  const UnwindTable table(*binary);
  const Abi abi = abi_of(binary->image().architecture());
  if (!abi) return false;
  const std::vector<std::uint8_t> stack(parts[1].begin(), parts[1].end());
  const StackDump dump{0x7000, stack, abi.word_size, binary->image().byte_order()};
  Registers registers;
  for (unsigned number = 0; number < register_count; ++number) registers.set(number, dump.start + 8ULL * number);
  registers.set(abi.stack_pointer, dump.start);
  for (const CodeRange& function : functions_in(*binary)) {
    const std::vector<Address> addresses = addresses_in(function, 10);
    require(table.compact_rules_at(addresses).size() == addresses.size(), "each address gets a rule");
    static_cast<void>(table.range_at(function.start));
    for (const Address address : addresses) {
      registers.program_counter = ProcessAddress(address.value);
      unwind_some_frames({registers, dump, abi, UINT64_MAX}, table);
    }
  }
  return true;
}

void read_gmon_with(std::string_view program, Architecture architecture, const Sandbox& sandbox) {
  const char* const machine = architecture == Architecture::x86       ? "i386"
                              : architecture == Architecture::aarch64 ? "aarch64"
                              : architecture == Architecture::arm     ? "arm"
                              : architecture == Architecture::powerpc ? "powerpc"
                                                                      : "x86_64";
  LoadOptions options = sandbox.options();
  options.lines = false;
  options.search.binaries = {sandbox.write("program", program)};
  static_cast<void>(load_profile(sandbox.path("gmon/known_calls-") + machine + ".gmon", options));
}

// The decoder, and what relies on it: the repair of stacks, and the fit of a gmon.out.
bool fuzz_call_sites(std::string_view input, const Sandbox& sandbox) {
  const auto binary = binary_from(input, sandbox);
  if (!binary) return false;
  if (binary->imports("__monstartup")) read_gmon_with(input, binary->image().architecture(), sandbox);
  Recording recording(binary);
  const StackId root = recording.push({}, FrameKind::walked_frame_pointers);
  StackId callers = root;
  for (const CodeRange& function : functions_in(*binary)) {
    static_cast<void>(aarch64_frame_setup(*binary, function.start, function.end));
    recording.sample(callers, function.start);
    for (const Transfer& transfer : transfers_in(*binary, function.start, function.end)) {
      if (!call_before(*binary, transfer.end)) continue;
      recording.sample(recording.push(callers, FrameKind::link_register, transfer.end), transfer.address + 4);
      callers = recording.push(transfer.end.value % 3 == 0 ? root : callers, FrameKind::return_address, transfer.end);
      recording.sample(callers, transfer.address + 8);
    }
  }
  LoadOptions options = sandbox.options();
  options.inlines = options.lines = false;
  std::move(recording).finish(true, options);
  return true;
}

void look_up_all(const SymbolTable& table) {
  for (const Symbol& symbol : table.symbols()) {
    require(table.find(symbol.start) == &symbol, "a symbol covers its start");
    static_cast<void>(table.line_at(symbol, symbol.end - 1));
  }
}

// kallsyms, perf maps and jitdumps.
bool fuzz_symbol_lists(std::string_view input, const Sandbox& sandbox) {
  const Kallsyms kallsyms(input, nullptr);
  for (const char* name : {"", "driver"}) {
    if (const Kallsyms::Part* part = kallsyms.part(name)) look_up_all(*part->symbols);
  }
  // The kernel's own table is read piece by piece, as addresses are asked for.
  for (LineReader lines(input, "kallsyms"); const auto line = kallsyms.part("") ? lines.next() : std::nullopt;) {
    const Address address(parse_integer<std::uint64_t>(line->substr(0, line->find(' ')), 16).value_or(0));
    const Symbol* symbol = kallsyms.part("")->symbols->find(address);
    require(!symbol || (symbol->start <= address && address < symbol->end),
            "a symbol covers the address that finds it");
  }
  const bool is_dump = input.starts_with("DTiJ") || input.starts_with("JiTD");
  Module module{sandbox.write("jit", input)};
  const auto jit = (is_dump ? JitSymbols::from_jitdump : JitSymbols::from_perf_map)(module, {}, module.path);
  if (!jit) return false;
  look_up_all(*jit->code().symbols);
  if (is_compressed(as_bytes(input))) return true;
  const JitCode code = is_dump ? parse_jitdump(as_bytes(input), "jit") : parse_perf_map(input);
  for (const JitVersion& version : code.versions) {
    const std::optional<Address> address = jit->address_at(version.start, version.time);
    require(!address || jit->code().symbols->find(*address), "generated code has a name");
  }
  return kallsyms.address_of("_text") || !code.versions.empty();
}

bool fuzz_demangler(std::string_view input, const Sandbox& /*sandbox*/) {
  static_cast<void>(is_unique_in_binary(input));
  const std::string name = demangle(input);
  require(name.size() <= std::max(input.size(), limits::name_bytes), "a name stays within the limit");
  return name != input;
}

}  // namespace

std::vector<Target> binary_targets() {
  return {{"elf", fuzz_elf},
          {"unwinder", fuzz_unwinder},
          {"call-sites", fuzz_call_sites},
          {"symbol-lists", fuzz_symbol_lists},
          {"demangler", fuzz_demangler}};
}

}  // namespace proflens::fuzz
