#include "validate/frame_witness.h"

#include <algorithm>

#include "support/address_order.h"
#include "support/grouping.h"
#include "support/parallel.h"
#include "support/text.h"

namespace proflens {
namespace {

bool is_entry_name(std::string_view name) {
  static constexpr std::string_view names[] = {"main",
                                               "_start",
                                               "__libc_start_main",
                                               "__libc_start_main_impl",
                                               "__libc_start_call_main",
                                               "__libc_init",
                                               "_dl_start_user",
                                               "start_thread",
                                               "thread_start",
                                               "__start_thread",
                                               "clone",
                                               "clone3",
                                               "__clone",
                                               "__clone3",
                                               "execute_native_thread_routine",
                                               "gomp_thread_start",
                                               "__start_context",
                                               "__startcontext",
                                               "make_fcontext",
                                               "runtime.goexit",
                                               "runtime.goexit.abi0"};
  constexpr std::size_t longest = 29;
  return name.size() <= longest && std::ranges::find(names, name) != std::end(names);
}

bool is_libc(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("libc.") || name.starts_with("libc-") || name.starts_with("libpthread");
}

bool is_returned_to(const RawFrame& frame) {
  return frame.kind == FrameKind::return_address || frame.kind == FrameKind::link_register;
}

Address place_of(const RawFrame& frame) { return is_returned_to(frame) ? frame.address - 1 : frame.address; }

const Link sound_link;

}  // namespace

FrameWitness::FrameWitness(const RawProfile& raw, unsigned jobs) : raw_(raw), code_(raw), facts_(raw.frames.size()) {
  has_walks_ = std::any_of(raw.frames.begin(), raw.frames.end(),
                           [](const RawFrame& frame) { return frame.kind == FrameKind::walked_frame_pointers; });
  struct Placed {
    Address address;
    RawFrameId id;
  };
  std::vector<Placed> placed;
  placed.reserve(raw.frames.size());
  for (const RawFrameId id : raw.frames.ids()) {
    const RawFrame& frame = raw.frames[id];
    if (!frame.module && is_returned_to(frame))
      facts_[id].standing = frame.address == Address() ? Standing::null : Standing::not_code;
    if (frame.module && raw.code[frame.module].kind == ModuleKind::user) placed.push_back({frame.address, id});
  }
  sort_by_address(placed, &Placed::address);
  const Grouping<ModuleId, RawFrameId> frames(raw.code.size(), [&](auto add) {
    for (const Placed& frame : placed) add(raw.frames[frame.id].module, frame.id);
  });

  constexpr std::size_t frames_per_task = 2048;
  std::vector<std::span<const RawFrameId>> tasks;
  for (const ModuleId module : raw.code.ids()) {
    for (auto rest = frames[module]; !rest.empty(); rest = rest.subspan(tasks.back().size())) {
      tasks.push_back(rest.first(std::min(rest.size(), frames_per_task)));
    }
  }
  parallel_for(tasks.size(), jobs,
               [&](std::size_t task) { examine(raw.frames[tasks[task].front()].module, tasks[task]); });
}

void FrameWitness::examine(ModuleId module, std::span<const RawFrameId> frames) {
  if (const SymbolTable* table = raw_.code[module].symbol_table()) find_entries(*table, frames);
  if (const Binary* binary = code_.binary(module)) check_return_addresses(*binary, frames);
  for (const RawFrameId id : frames) {
    // It will be needed, and here the threads share the work.
    if (has_walks_ && raw_.frames[id].origin == Origin::recorded) rule_of(id);
  }
}

void FrameWitness::find_entries(const SymbolTable& table, std::span<const RawFrameId> frames) {
  std::vector<Address> places(frames.size());
  std::ranges::transform(frames, places.begin(), [&](RawFrameId id) { return place_of(raw_.frames[id]); });
  const std::vector<const Symbol*> symbols = table.find_all(places);
  for (std::size_t at = 0; at < frames.size(); ++at) {
    if (!symbols[at]) continue;
    const bool repeats = at > 0 && symbols[at] == symbols[at - 1];
    facts_[frames[at]].is_entry = repeats ? facts_[frames[at - 1]].is_entry : is_entry_name(symbols[at]->name());
  }
}

void FrameWitness::check_return_addresses(const Binary& binary, std::span<const RawFrameId> frames) {
  std::vector<RawFrameId> returned_to;
  std::vector<Address> addresses;
  for (const RawFrameId id : frames) {
    if (!is_returned_to(raw_.frames[id])) continue;
    returned_to.push_back(id);
    addresses.push_back(raw_.frames[id].address);
  }
  const std::vector<std::optional<Transfer>> calls = calls_before(binary, addresses);
  for (std::size_t at = 0; at < calls.size(); ++at) {
    Facts& facts = facts_[returned_to[at]];
    facts.standing = calls[at] ? Standing::after_call : standing_without_call(binary, raw_.frames[returned_to[at]]);
    facts.call = calls[at].value_or(Transfer());
    facts.is_entry = facts.is_entry && calls[at];
  }
}

Standing FrameWitness::standing_without_call(const Binary& binary, const RawFrame& frame) const {
  if (!binary.image().is_code(frame.address)) return Standing::not_code;
  if (code_.rule_at(frame.module, frame.address).kind == CompactRule::Kind::signal_frame)
    return Standing::signal_return;
  const Symbol* here = binary.symbols().find(frame.address);
  if (here && contains(here->name(), "context") && is_entry_name(here->name())) return Standing::trampoline;
  const bool begins_function =
      here ? here->start == frame.address : code_.begins_description(frame.module, frame.address);
  if (!begins_function) return Standing::misplaced;
  return !here && is_libc(raw_.profile.modules[frame.module].path) ? Standing::trampoline : Standing::function_pointer;
}

bool FrameWitness::looks_like_entry(RawFrameId id) {
  const RawFrame& frame = raw_.frames[id];
  if (rule_of(id).kind == CompactRule::Kind::outermost) return true;
  if (standing(id) != Standing::after_call || facts_[id].call.target == Transfer::Target::direct) return false;
  const RoutineId routine = routine_of(id);
  if (!routine || code_.routine(routine).symbol) return false;
  const std::string_view library = base_name(raw_.profile.modules[frame.module].path);
  if (library.starts_with("libstdc++") || library.starts_with("libgomp")) return true;
  // Unlike qsort and other callers of callbacks, the code that starts main or a thread never returns.
  return is_libc(library) && never_returns(id);
}

bool FrameWitness::never_returns(RawFrameId id) {
  const RoutineId routine = routine_of(id);
  if (!routine) return false;
  if (code_.facts(routine).returns) return false;
  const Destinations& jumps = code_.jumps(routine);
  return !jumps.anywhere && jumps.chosen_in.empty() && std::ranges::all_of(jumps.routines, [&](RoutineId target) {
    return code_.routine(target).is_split_off() || !code_.routine(target).symbol;
  });
}

Linkage FrameWitness::linkage(RawFrameId id) {
  std::optional<Linkage>& known = facts_[id].linkage;
  if (known) return *known;
  const RawFrame& frame = raw_.frames[id];
  known = code_.linkage(frame.module, place_of(frame), rule_of(id));
  // Between saving the frame pointer and setting it, it is still the caller's.
  if (known == Linkage::clobbered && !is_returned_to(frame) && routine_of(id) &&
      code_.facts(routine_of(id)).sets_up_frame)
    known = Linkage::inherited;
  return *known;
}

bool FrameWitness::is_frameless_by_design(RawFrameId id) {
  const RoutineId routine = routine_of(id);
  if (is_returned_to(raw_.frames[id]) || linkage(id) == Linkage::clobbered) return false;
  if (!routine || code_.routine(routine).range.start == raw_.frames[id].address || code_.facts(routine).sets_up_frame)
    return true;
  // i386 code calls a thunk to learn its own address, which does not count.
  return std::ranges::all_of(code_.facts(routine).calls, [&](const CallOut& call) {
    const Symbol* callee =
        call.targets.routines.empty() ? nullptr : code_.routine(call.targets.routines.front()).symbol;

    return callee && callee->name().starts_with("__x86.get_pc_thunk");
  });
}

std::vector<std::string_view> FrameWitness::callers_without_frame(RawFrameId id) {
  const RoutineId leaf = routine_of(id);
  if (!leaf || !is_frameless_by_design(id)) return {};
  const ModuleId module = raw_.frames[id].module;
  const Binary& binary = *code_.binary(module);
  const auto [known, added] = all_transfers_.try_emplace(module);
  constexpr std::uint64_t most_code_bytes = 1 << 20;
  const Section* text = binary.image().section(".text");
  if (added && text && text->size < most_code_bytes)
    known->second = transfers_in(binary, text->address, text->address + text->size);

  std::vector<std::string_view> names;
  for (const Transfer& call : known->second) {
    if (call.target != Transfer::Target::direct || call.address != code_.routine(leaf).range.start) continue;
    const Symbol* caller = binary.symbols().find(call.start);
    if (caller && code_.linkage(module, call.start, code_.rule_at(module, call.start)) != Linkage::framed)
      names.push_back(caller->name());
  }
  return names;
}

bool FrameWitness::returns_to(RawFrameId id, RawFrameId link_register) {
  if (!is_possible(standing(link_register))) return false;
  const CompactRule rule = rule_of(id);
  if (rule.kind == CompactRule::Kind::from_stack_pointer || rule.kind == CompactRule::Kind::from_frame_pointer) {
    // In a prologue it is saved already, but no call has changed it yet.
    return rule.return_address_offset == 0 ||
           (linkage(id) == Linkage::inherited && routine_of(id) && code_.routine(routine_of(id)).frame_setup);
  }
  return standing(link_register) == Standing::after_call && routine_of(id) &&
         routine_of(link_register) != routine_of(id) && can_enter(link_register, id, true);
}

bool FrameWitness::rules_out_call(RawFrameId caller, RawFrameId callee) {
  return standing(caller) == Standing::after_call && !can_enter(caller, callee, false);
}

CompactRule FrameWitness::rule_of(RawFrameId id) {
  std::optional<CompactRule>& rule = facts_[id].rule;
  if (!rule) rule = code_.rule_at(raw_.frames[id].module, place_of(raw_.frames[id]));
  return *rule;
}

RoutineId FrameWitness::routine_of(RawFrameId id) {
  return code_.routine_at(raw_.frames[id].module, place_of(raw_.frames[id]));
}

bool FrameWitness::can_enter(RawFrameId caller, RawFrameId callee, bool for_certain) {
  const Transfer& call = facts_[caller].call;
  const RoutineId routine = call.target == Transfer::Target::unknown ? RoutineId() : routine_of(callee);
  if (!routine) return !for_certain;
  const ModuleId module = raw_.frames[caller].module;
  if (call.target == Transfer::Target::direct && module == raw_.frames[callee].module &&
      code_.routine(routine).range.contains(call.address))
    return true;
  const Destinations reached = code_.with_jumps(code_.targets_of(module, call));
  return code_.includes(reached, routine) || (!for_certain && (reached.anywhere || !reached.chosen_in.empty()));
}

const Link& FrameWitness::link(RawFrameId caller, RawFrameId callee) {
  Facts& facts = facts_[callee];
  if (facts.last_caller == caller) return *facts.last_link;
  const Link*& known = links_[{caller, callee}];
  if (!known) {
    Link judged = judge(caller, callee);
    known = judged.kind == Link::Kind::sound ? &sound_link : &unsound_links_.emplace_back(std::move(judged));
  }
  facts.last_caller = caller;
  return *(facts.last_link = known);
}

Link FrameWitness::judge(RawFrameId caller, RawFrameId callee) {
  const bool is_signal = standing(callee) == Standing::signal_return;
  const Linkage own = linkage(callee);
  const bool skips = is_signal || own == Linkage::inherited || own == Linkage::clobbered;
  if (skips && standing(caller) == Standing::function_pointer)
    return {Link::Kind::skips_frames, {Bridge::Support::contradicted}};
  if (standing(caller) != Standing::after_call) return {skips ? Link::Kind::skips_frames : Link::Kind::sound};
  if (!skips && can_enter(caller, callee, false)) return {};

  const Destinations called = code_.with_jumps(code_.targets_of(raw_.frames[caller].module, facts_[caller].call));
  Bridge bridge = bridges_.between(called, is_signal ? RoutineId() : routine_of(callee), own != Linkage::inherited);
  // Hand-written code often has a frame that its rules do not describe.
  if (skips && !is_signal && bridge.support != Bridge::Support::connected && can_enter(caller, callee, true)) return {};
  // With no rule to go by, only a path through the binary overrules the recording.
  if (own == Linkage::unknown && !is_signal && bridge.support != Bridge::Support::connected) return {};
  return {skips ? Link::Kind::skips_frames : Link::Kind::impossible, std::move(bridge)};
}

std::vector<ModuleId> FrameWitness::misfit_modules() const {
  IdVector<ModuleId, std::pair<std::size_t, std::size_t>> tallies(raw_.code.size());
  for (const RawFrameId id : facts_.ids()) {
    if (raw_.frames[id].kind != FrameKind::return_address) continue;
    if (standing(id) == Standing::after_call) ++tallies[raw_.frames[id].module].first;
    if (standing(id) == Standing::misplaced) ++tallies[raw_.frames[id].module].second;
  }
  std::vector<ModuleId> misfits;
  for (const ModuleId module : tallies.ids()) {
    const auto [fitting, misplaced] = tallies[module];
    if (raw_.profile.modules[module].build_id.empty() && misplaced >= 2 && misplaced > 2 * fitting)
      misfits.push_back(module);
  }
  return misfits;
}

}  // namespace proflens
