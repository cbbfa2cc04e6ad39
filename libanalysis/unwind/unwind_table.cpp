#include "unwind/unwind_table.h"

#include <algorithm>

#include "unwind/arm_exception_table.h"
#include "unwind/arm_frame_code.h"
#include "unwind/frame_program.h"
#include "unwind/signal_frames.h"

namespace proflens {
namespace {

// The entry code of a program or of the dynamic loader is no longer than this.
constexpr std::uint64_t entry_code_bytes = 96;

bool starts_with(Bytes code, std::string_view pattern) { return as_text(code).starts_with(pattern); }

// How many words the lazy-binding code of an x86 PLT has pushed. lld and mold give their PLTs no CFI.
int pushed_in_x86_plt(const ElfFile& file, const Section& plt, Address address) {
  if (plt.name != ".plt") return 0;
  const bool is_classic = starts_with(plt.stored, "\xff\x35") || starts_with(plt.stored, "\xff\xb3");
  const std::uint64_t offset = address - plt.address;
  if (is_classic) return offset < 16 ? (offset < 6 ? 1 : 2) : (offset % 16 < 11 ? 0 : 1);
  // mold's header is endbr, two pushes and a jump; its entries push nothing.
  return offset >= 32 || file.architecture() != Architecture::x86_64 ? 0 : offset < 6 ? 0 : offset < 12 ? 1 : 2;
}

}  // namespace

UnwindTable::UnwindTable(const Binary& binary)
    : binary_(binary),
      abi_(abi_of(binary.image().architecture())),
      eh_frame_(&binary.image(), FrameSection::Kind::eh_frame),
      debug_frame_(&binary.image(), FrameSection::Kind::debug_frame),
      separate_debug_frame_(binary.debug_file(), FrameSection::Kind::debug_frame) {}

template <class Use>
std::optional<std::invoke_result_t<Use, UnwindRule>> UnwindTable::with_rule_at(Address address, Use use) const {
  if (!abi_) return std::nullopt;
  const ElfFile& file = binary_.image();
  try {
    if (file.architecture() == Architecture::aarch64) {
      if (auto rule = signal_frame_rule(file, address)) return use(*rule);
    }
    if (const auto description = description_at(address)) return use(FrameProgram(*description, file).run_to(address));
    if (auto rule = rule_from_code(address)) return use(*rule);
    if (file.architecture() != Architecture::arm) return std::nullopt;
    const std::optional<UnwindRule> in_body = arm_exception_rule(file, address);
    if (!in_body) return std::nullopt;
    const Symbol* function = binary_.symbols().find(address);
    return use(function ? arm_rule_outside_body(file, *function, address, *in_body) : *in_body);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<UnwindRule> UnwindTable::rule_at(Address address) const {
  return with_rule_at(address, [](const UnwindRule& rule) { return rule; });
}

CompactRule UnwindTable::compact_rule_at(Address address) const {
  return with_rule_at(address, [&](const UnwindRule& rule) { return compact(rule, abi_); }).value_or(CompactRule());
}

std::vector<CompactRule> UnwindTable::compact_rules_at(std::span<const Address> addresses) const {
  std::vector<CompactRule> rules;
  try {
    if (const auto description = abi_ && !addresses.empty() ? description_at(addresses.front()) : std::nullopt) {
      FrameProgram program(*description, binary_.image());
      while (rules.size() < addresses.size() && description->range.contains(addresses[rules.size()])) {
        rules.push_back(compact(program.run_to(addresses[rules.size()]), abi_));
      }
    }
  } catch (const Error&) {
    rules.resize(addresses.size());
  }
  while (rules.size() < addresses.size()) rules.push_back(compact_rule_at(addresses[rules.size()]));
  return rules;
}

std::optional<CodeRange> UnwindTable::range_at(Address address) const {
  try {
    const auto description = description_at(address);
    return description ? std::optional(description->range) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<FrameDescription> UnwindTable::description_at(Address address) const {
  for (const FrameSection* section : {&eh_frame_, &debug_frame_, &separate_debug_frame_}) {
    if (auto description = section->find(address)) return description;
  }
  return std::nullopt;
}

// Places whose rule follows from what they are.
std::optional<UnwindRule> UnwindTable::rule_from_code(Address address) const {
  const ElfFile& file = binary_.image();
  if (auto rule = signal_frame_rule(file, address)) return rule;
  for (const Section& section : file.sections()) {
    if (address - section.address >= section.size || section.address == Address()) continue;
    if (section.name.starts_with(".plt") || section.name == ".iplt") {
      return rule_at_entry(abi_, abi_.has_link_register ? 0 : pushed_in_x86_plt(file, section, address));
    }
    if (address == section.address && (section.name == ".init" || section.name == ".fini")) return rule_at_entry(abi_);
  }
  const Symbol* symbol = binary_.symbols().find(address);
  const Address entry(file.entry_point().value & ~std::uint64_t{file.architecture() == Architecture::arm ? 1U : 0U});
  if (entry != Address() && address - entry < entry_code_bytes &&
      (!symbol || symbol->start == entry || symbol->name() == "_dl_start_user")) {
    UnwindRule rule = rule_at_entry(abi_);
    rule.registers[rule.return_column] = {Recovery::Kind::undefined};
    return rule;
  }
  // The byte before a return address is never a function's first.
  if (symbol && symbol->start == address) return rule_at_entry(abi_);
  // Between push %rbp and mov %rsp, %rbp.
  if (symbol && symbol->start + 1 == address && starts_with(file.bytes_at(symbol->start), "\x55\x48\x89\xe5"))
    return rule_at_entry(abi_, 1);
  return std::nullopt;
}

}  // namespace proflens
