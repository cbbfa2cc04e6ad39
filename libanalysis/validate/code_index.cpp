#include "validate/code_index.h"

#include <algorithm>

namespace proflens {
namespace {

// Jumps that lead further than this are taken to lead anywhere.
constexpr std::size_t most_jump_targets = 48;

constexpr std::uint64_t longest_prologue = 64;

template <class Items>
void add_new(Items& items, const Items& more) {
  for (const auto& item : more) {
    if (std::ranges::find(items, item) == items.end()) items.push_back(item);
  }
}

// As at a function's first instruction, which is where a tail call or a return can be.
bool has_empty_frame(const CompactRule& rule, const Abi& abi) {
  return rule.kind == CompactRule::Kind::from_stack_pointer &&
         rule.cfa_offset == (abi.has_link_register ? 0 : abi.word_size);
}

// ARM's exception tables give one rule for a whole function.
bool may_be_done(const CompactRule& rule, Linkage linkage, const Abi& abi) {
  return linkage == Linkage::unknown || has_empty_frame(rule, abi);
}

}  // namespace

void Destinations::add(const Destinations& other) {
  add_new(routines, other.routines);
  add_new(chosen_in, other.chosen_in);
  anywhere = anywhere || other.anywhere;
}

CodeIndex::CodeIndex(const RawProfile& raw) {
  for (const ModuleCode& code : raw.code) {
    const Binary* binary =
        code.kind == ModuleKind::user && code.binary && can_decode(*code.binary) ? code.binary.get() : nullptr;
    binaries_.add(binary);
    tables_.add(binary && !code.unwind_table ? std::make_shared<const UnwindTable>(*binary) : code.unwind_table);
    // Go keeps frame pointers, but its rules do not mention them.
    describes_frames_.add(binary && abi_of(binary->image().architecture()).has_frame_records &&
                          !binary->image().section(".gopclntab"));
  }
}

CompactRule CodeIndex::rule_at(ModuleId module, Address address) const {
  return binary(module) ? tables_[module]->compact_rule_at(address) : CompactRule{};
}

Linkage CodeIndex::linkage(ModuleId module, Address address, const CompactRule& rule) {
  using enum CompactRule::Kind;
  if (!module || !describes_frames_[module]) return Linkage::unknown;
  if (rule.kind == realigned_frame) return Linkage::framed;
  if (rule.kind == general && rule.frame_pointer_offset == 0) return Linkage::inherited;
  if (rule.kind != from_stack_pointer && rule.kind != from_frame_pointer) return Linkage::unknown;
  const Abi abi = abi_of(binaries_[module]->image().architecture());
  const bool has_record =
      rule.frame_pointer_offset != 0 && rule.frame_pointer_offset + abi.word_size == rule.return_address_offset;
  if (has_record && rule.kind == from_frame_pointer && (abi.has_link_register || rule.cfa_offset == 2 * abi.word_size))
    return Linkage::framed;
  // On AArch64 the rule can stay with the stack pointer, and both registers can be saved with no record being made.
  if (const RoutineId id = has_record && abi.has_link_register ? routine_at(module, address) : RoutineId()) {
    const Routine& holder = routine(id);
    if (holder.frame_setup)
      return *holder.frame_setup - address < longest_prologue ? Linkage::inherited : Linkage::framed;
    if (holder.is_split_off()) return Linkage::framed;
  }
  const bool was_popped = rule.kind == from_stack_pointer && rule.cfa_offset + rule.frame_pointer_offset < 0;
  return rule.frame_pointer_offset == 0 || was_popped ? Linkage::inherited : Linkage::clobbered;
}

RoutineId CodeIndex::routine_at(ModuleId module, Address address) {
  if (!binary(module)) return {};
  // Most questions are about the target of a call.
  if (const auto known = routine_ids_.find(std::pair(module, address)); known != routine_ids_.end())
    return known->second;
  const Symbol* symbol = binaries_[module]->symbols().find(address);
  const std::optional<CodeRange> range =
      symbol ? CodeRange{symbol->start, symbol->end} : tables_[module]->range_at(address);
  if (!range) return {};
  RoutineId& id = routine_ids_[{module, range->start}];
  if (!id) {
    id = RoutineId(routines_.size());
    const bool is_aarch64 = binaries_[module]->image().architecture() == Architecture::aarch64;
    routines_.push_back(
        {{module, *range, symbol,
          is_aarch64 ? aarch64_frame_setup(*binaries_[module], range->start, range->end) : std::nullopt}});
  }
  return id;
}

const RoutineFacts& CodeIndex::facts(RoutineId id) {
  Known& known = routines_[id.index()];
  if (!known.facts) {
    scan(known);
    // Code with no rules, such as V8's builtins, shows it only so.
    if (begins_with_frame(id)) known.facts->sets_up_frame = true;
  }
  return *known.facts;
}

bool CodeIndex::begins_with_frame(RoutineId id) const {
  std::string_view code = as_text(binaries_[routine(id).module]->image().bytes_at(routine(id).range.start));
  if (code.starts_with("\xf3\x0f\x1e\xfa")) code.remove_prefix(4);
  // push %rbp; mov %rsp, %rbp
  return code.starts_with("\x55\x48\x89\xe5");
}

template <class Visit>
void CodeIndex::for_each_transfer(const Routine& routine, std::optional<Transfer::Action> only, Visit visit) {
  if (routine.is_plt_stub()) return;
  const std::vector<Transfer> transfers =
      transfers_in(*binaries_[routine.module], routine.range.start, routine.range.end, only);
  std::vector<Address> places(transfers.size());
  std::ranges::transform(transfers, places.begin(), &Transfer::start);
  const std::vector<CompactRule> rules = tables_[routine.module]->compact_rules_at(places);
  for (std::size_t at = 0; at < transfers.size(); ++at)
    visit(transfers[at], rules[at], linkage(routine.module, places[at], rules[at]));
}

const Destinations& CodeIndex::jumps(RoutineId id) {
  Known& known = routines_[id.index()];
  const Routine& routine = known.routine;
  if (routine.is_plt_stub()) {
    const std::string_view name = routine.symbol->name();
    return definitions_of(name.substr(0, name.rfind('@')));
  }
  if (!known.jumps) {
    Destinations& found = known.jumps.emplace();
    for_each_transfer(routine, Transfer::Action::jump,
                      [&](const Transfer& jump, const CompactRule& rule, Linkage here) {
                        add_jump(routine, jump, rule, here, found);
                      });
  }
  return *known.jumps;
}

void CodeIndex::scan(Known& known) {
  const Routine& routine = known.routine;
  const Abi abi = abi_of(binaries_[routine.module]->image().architecture());
  RoutineFacts& facts = known.facts.emplace();
  Destinations* const unknown_jumps = known.jumps ? nullptr : &known.jumps.emplace();
  for_each_transfer(routine, std::nullopt, [&](const Transfer& transfer, const CompactRule& rule, Linkage here) {
    const bool is_direct = transfer.target == Transfer::Target::direct;
    facts.sets_up_frame = facts.sets_up_frame || here == Linkage::framed;
    if (transfer.action == Transfer::Action::leave) {
      facts.returns = facts.returns || may_be_done(rule, here, abi);
    } else if (transfer.action == Transfer::Action::jump) {
      if (unknown_jumps) add_jump(routine, transfer, rule, here, *unknown_jumps);
    } else if (const RoutineId callee = is_direct ? routine_at(routine.module, transfer.address) : RoutineId();
               !is_direct || (callee && this->routine(callee).range.start == transfer.address)) {
      // A 64-bit function that has pushed nothing cannot call: its stack is not aligned, or its link register is live.
      if (here == Linkage::unknown || abi.word_size == 4 || is_direct || !has_empty_frame(rule, abi)) {
        facts.calls.push_back(
            {transfer.end, here, is_direct ? Destinations{{callee}} : targets_of(routine.module, transfer)});
        facts.calls_without_frame = facts.calls_without_frame || here != Linkage::framed;
      }
    }
  });
}

void CodeIndex::add_jump(const Routine& routine, const Transfer& jump, const CompactRule& rule, Linkage linkage,
                         Destinations& jumps) {
  const bool leaves = jump.target == Transfer::Target::direct
                          ? leaves_for_good(routine, jump, rule)
                          : may_be_done(rule, linkage, abi_of(binaries_[routine.module]->image().architecture()));
  if (leaves) jumps.add(targets_of(routine.module, jump));
}

// Tells a real jump out of a function from bytes that only look like one.
bool CodeIndex::leaves_for_good(const Routine& routine, const Transfer& jump, const CompactRule& rule) {
  const RoutineId target = routine_at(routine.module, jump.address);
  if (!target) return false;
  const bool is_start = this->routine(target).range.start == jump.address;
  const bool is_short = jump.end - jump.start == 2;
  if (linkage(routine.module, jump.start, rule) == Linkage::unknown) return is_start || !is_short;
  const CompactRule there = rule_at(routine.module, jump.address);
  return (is_start || !is_short) && there.kind == rule.kind && there.cfa_offset == rule.cfa_offset;
}

Destinations CodeIndex::targets_of(ModuleId module, const Transfer& transfer) {
  if (transfer.target == Transfer::Target::direct) {
    if (const RoutineId target = routine_at(module, transfer.address)) return {{target}};
  } else if (transfer.target == Transfer::Target::slot) {
    if (const std::string_view name = binaries_[module]->symbol_in_slot(transfer.address); !name.empty())
      return definitions_of(name);
  }
  return {.anywhere = true};
}

// Any module may define the name: the recording does not say which one won.
const Destinations& CodeIndex::definitions_of(std::string_view name) {
  const auto [entry, added] = definitions_.try_emplace(name);
  Destinations& found = entry->second;
  if (!added) return found;
  for (const ModuleId module : binaries_.ids()) {
    if (!binaries_[module]) continue;
    if (binaries_[module]->is_indirect_function(name)) {
      found.chosen_in.push_back(module);
      continue;
    }
    for (const Address address : binaries_[module]->addresses_of(name)) {
      if (const RoutineId defined = routine_at(module, address)) found.routines.push_back(defined);
    }
  }
  found.anywhere = found.routines.empty() && found.chosen_in.empty();
  return found;
}

Destinations CodeIndex::with_jumps(Destinations start) {
  std::size_t next = 0;
  for (; next < std::min(start.routines.size(), most_jump_targets); ++next) start.add(jumps(start.routines[next]));
  start.anywhere = start.anywhere || next < start.routines.size();
  return start;
}

bool CodeIndex::includes(const Destinations& destinations, RoutineId id) {
  if (std::ranges::find(destinations.routines, id) != destinations.routines.end()) return true;
  const Routine& candidate = routine(id);
  if (std::ranges::find(destinations.chosen_in, candidate.module) == destinations.chosen_in.end()) return false;
  // The variants of such a function are private, and nearly all call nothing.
  const bool is_private = !candidate.symbol || (candidate.symbol->name().starts_with("__") && !candidate.is_plt_stub());
  return is_private && facts(id).calls.size() <= 1;
}

}  // namespace proflens
