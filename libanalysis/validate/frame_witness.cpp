#include "validate/frame_witness.h"

#include <algorithm>

#include "binary/lazy.h"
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

std::vector<CodeRange> entries_in(const ModuleCode& code) {
  const SymbolTable* table = code.kind == ModuleKind::user ? code.symbol_table() : nullptr;
  std::vector<CodeRange> entries;
  for (const Symbol& symbol : table ? table->symbols() : std::span<const Symbol>()) {
    if (is_entry_name(symbol.name)) entries.push_back({symbol.start, symbol.end});
  }
  return entries;
}

// A few bytes at each return address bring in most pages of a large library.
void release_code(const ElfFile& file) {
  constexpr std::uint64_t large = 48 << 20;
  for (const Segment& segment : file.segments()) {
    if (segment.executable && segment.file_size > large) file.release(file.bytes_at(segment.address));
  }
}

const Link sound_link;

}  // namespace

FrameWitness::FrameWitness(const RawProfile& raw, unsigned jobs) : raw_(raw), code_(raw), facts_(raw.frames.size()) {
  has_walks_ = std::any_of(raw.frames.begin(), raw.frames.end(),
                           [](const RawFrame& frame) { return frame.kind == FrameKind::walked_frame_pointers; });
  const ModuleId no_module(raw.code.size());
  const Grouping<ModuleId, RawFrameId> frames(raw.code.size() + 1, [&](auto add) {
    for (const RawFrameId id : raw.frames.ids()) add(raw.frames[id].module ? raw.frames[id].module : no_module, id);
  });
  for (const RawFrameId id : frames[no_module]) examine(id, {});

  struct Task {
    ModuleId module;
    std::span<const RawFrameId> frames;
  };
  struct Progress {
    Lazy<std::vector<CodeRange>> entries;
    std::atomic<std::size_t> examined = 0;
  };
  constexpr std::size_t frames_per_task = 4096;
  std::vector<Task> tasks;
  for (const ModuleId module : raw.code.ids()) {
    for (auto rest = frames[module]; !rest.empty(); rest = rest.subspan(tasks.back().frames.size())) {
      tasks.push_back({module, rest.first(std::min(rest.size(), frames_per_task))});
    }
  }
  std::vector<Progress> modules(raw.code.size());
  parallel_for(tasks.size(), jobs, [&](std::size_t index) {
    const auto [module, some] = tasks[index];
    Progress& progress = modules[module.index()];
    const std::vector<CodeRange>& entries =
        progress.entries.get([&] { return entries_in(raw.code[tasks[index].module]); });
    for (const RawFrameId id : some) examine(id, entries);
    const std::size_t examined = progress.examined += some.size();
    if (examined == frames[module].size() && code_.binary(module)) release_code(code_.binary(module)->image());
  });
}

void FrameWitness::examine(RawFrameId id, std::span<const CodeRange> entries) {
  const RawFrame& frame = raw_.frames[id];
  Facts& facts = facts_[id];
  if (!frame.module) {
    if (is_returned_to(frame)) facts.standing = frame.address == Address() ? Standing::null : Standing::not_code;
    return;
  }
  facts.is_entry =
      std::ranges::any_of(entries, [&](const CodeRange& entry) { return entry.contains(place_of(frame)); });
  // It will be needed, and here the threads share the work.
  if (frame.origin == Origin::recorded && has_walks_) rule_of(id);
  const Binary* binary = code_.binary(frame.module);
  if (!binary || !is_returned_to(frame)) return;

  if (const std::optional<Transfer> call = call_before(*binary, frame.address)) {
    facts.standing = Standing::after_call;
    facts.call = *call;
  } else if (!binary->image().is_code(frame.address)) {
    facts.standing = Standing::not_code;
  } else if (code_.rule_at(frame.module, frame.address).kind == CompactRule::Kind::signal_frame) {
    facts.standing = Standing::signal_return;
  } else {
    const Symbol* here = binary->symbols().find(frame.address);
    const bool begins_function =
        here ? here->start == frame.address : code_.begins_description(frame.module, frame.address);
    const auto starts_coroutines = [](const Symbol* named) {
      return named && contains(named->name, "context") && is_entry_name(named->name);
    };
    if (starts_coroutines(here) || (begins_function && !here && is_libc(raw_.profile.modules[frame.module].path))) {
      facts.standing = Standing::trampoline;
    } else {
      facts.standing = begins_function ? Standing::function_pointer : Standing::misplaced;
    }
  }
  if (facts.standing != Standing::after_call) facts.is_entry = false;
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
  const RoutineFacts& facts = code_.facts(routine);
  return !facts.returns && !facts.jumps.anywhere && facts.jumps.chosen_in.empty() &&
         std::ranges::all_of(facts.jumps.routines, [&](RoutineId target) {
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

    return callee && callee->name.starts_with("__x86.get_pc_thunk");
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
      names.push_back(caller->name);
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
