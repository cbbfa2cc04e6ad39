#include "validate/call_bridge.h"

#include <algorithm>

namespace proflens {
namespace {

// The search gives up past these, and the answer is then a gap.
constexpr std::size_t most_routines = 40;
constexpr std::size_t most_skipped_frames = 4;

}  // namespace

Bridge CallBridges::between(const Destinations& called, RoutineId inner, bool needs_support) {
  if (called.routines.size() == 1 && !called.anywhere && inner && may_own_record(called.routines.front())) {
    if (const auto call = only_local_call(called.routines.front(), inner))
      return {Bridge::Support::connected, {*call}, false};
    const Routine& owner = code_.routine(called.routines.front());
    const auto is_indirect = [](const CallOut& call) { return call.targets.anywhere; };
    if (!needs_support && code_.routine(inner).module != owner.module &&
        std::ranges::any_of(code_.facts(called.routines.front()).calls, is_indirect)) {
      return {Bridge::Support::open, {{owner.module, owner.range.start, FrameKind::instruction}}};
    }
  }
  // Of several owners, which tail calls allow, only those count that can lead to the frame.
  std::vector<RoutineId> leading;
  bool is_connected = false;
  for (const RoutineId owner : called.routines) {
    if (!may_own_record(owner)) continue;
    const bool has_path = inner && arrivals(reach_of(owner), inner).count > 0;
    is_connected = is_connected || has_path;
    if (!inner || has_path || reach_of(owner).owner_calls_anywhere || reach_of(owner).others_call_anywhere)
      leading.push_back(owner);
  }
  const bool is_closed = !called.anywhere && called.chosen_in.empty();
  if (leading.empty()) return {is_closed ? Bridge::Support::contradicted : Bridge::Support::open};
  Bridge bridge{is_connected ? Bridge::Support::connected : Bridge::Support::open};
  if (leading.size() > 1 || (!is_closed && !is_connected)) return bridge;

  const Routine& owner = code_.routine(leading.front());
  bridge.proven = {{owner.module, owner.range.start, FrameKind::instruction}};
  if (!inner) return bridge;
  const Reach& reach = reach_of(leading.front());
  const Arrivals found = arrivals(reach, inner);
  const bool is_local = code_.routine(inner).module == owner.module;
  if (found.count == 0) {
    // Only the owner's own indirect call is left.
    bridge.has_gap = reach.others_call_anywhere || !is_local;
    return bridge;
  }
  // Code of another module cannot call this one's directly, so a direct call within it outweighs indirect ones.
  const bool is_local_call = is_local && !reach.steps[found.step].before;
  if (found.count == 1 && (is_local_call || (!reach.owner_calls_anywhere && !reach.others_call_anywhere))) {
    bridge.proven = path_of(reach, found);
    bridge.has_gap = false;
  }
  return bridge;
}

// The common case, settled with no look into other functions: the owner calls `inner`, and all else that it calls in
// its module would have owned the record itself.
std::optional<Bridge::Frame> CallBridges::only_local_call(RoutineId owner, RoutineId inner) {
  const Routine& known = code_.routine(owner);
  std::optional<Bridge::Frame> site;
  for (const CallOut& call : code_.facts(owner).calls) {
    if (call.targets.routines.size() != 1 || call.targets.routines.front() != inner ||
        code_.routine(inner).module != known.module)
      continue;
    site = site ? Bridge::Frame{known.module, known.range.start, FrameKind::instruction}
                : Bridge::Frame{known.module, call.return_address, FrameKind::return_address};
  }
  const auto could_hide = [&](RoutineId other) {
    return other != inner && code_.routine(other).module == known.module && !code_.begins_with_frame(other) &&
           code_.facts(other).calls_without_frame;
  };
  const auto calls_hider = [&](const CallOut& call) { return std::ranges::any_of(call.targets.routines, could_hide); };
  return site && std::ranges::none_of(code_.facts(owner).calls, calls_hider) ? site : std::nullopt;
}

bool CallBridges::may_own_record(RoutineId routine) {
  const RoutineFacts& facts = code_.facts(routine);
  return !code_.routine(routine).is_split_off() &&
         (facts.sets_up_frame ||
          std::ranges::any_of(facts.calls, [](const CallOut& call) { return call.linkage == Linkage::unknown; }));
}

const CallBridges::Reach& CallBridges::reach_of(RoutineId owner) {
  const auto [entry, added] = reaches_.try_emplace(owner);
  if (added) visit(entry->second, owner, std::nullopt, 1);
  return entry->second;
}

// The recursion is no deeper than most_skipped_frames.
void CallBridges::visit(Reach& reach, RoutineId caller, std::optional<std::uint32_t> before, std::size_t depth) {
  const std::size_t this_visit = reach.visited;
  std::vector<std::pair<RoutineId, std::uint32_t>> skippable;
  for (const CallOut& call : code_.facts(caller).calls) {
    // A function that set up a frame of its own would have been the owner.
    if (before && call.linkage == Linkage::framed) continue;
    const auto step = static_cast<std::uint32_t>(reach.steps.size());
    reach.steps.push_back({{code_.routine(caller).module, call.return_address, FrameKind::return_address}, before});
    // Says whether that makes a new path, and is not just a further call site.
    const auto arrive = [&](Arrivals& arrivals) {
      if (arrivals.count > 0 && arrivals.last_visit == this_visit) return arrivals.has_one_site = false;
      if (arrivals.count++ == 0) arrivals = {1, step, caller};
      arrivals.last_visit = this_visit;
      return true;
    };
    const Destinations reached = code_.with_jumps(call.targets);
    if (reached.anywhere) (before ? reach.others_call_anywhere : reach.owner_calls_anywhere) = true;
    for (const ModuleId module : reached.chosen_in) arrive(reach.chosen_in[module]);
    for (const RoutineId next : reached.routines) {
      if (arrive(reach.routines[next]) && code_.facts(next).calls_without_frame) skippable.emplace_back(next, step);
    }
  }
  for (const auto& [next, step] : skippable) {
    if (depth == most_skipped_frames || ++reach.visited > most_routines) {
      reach.others_call_anywhere = true;
    } else {
      visit(reach, next, step, depth + 1);
    }
  }
}

CallBridges::Arrivals CallBridges::arrivals(const Reach& reach, RoutineId inner) {
  if (const auto direct = reach.routines.find(inner); direct != reach.routines.end()) return direct->second;
  const auto chosen = reach.chosen_in.find(code_.routine(inner).module);
  return chosen != reach.chosen_in.end() && code_.includes({.chosen_in = {chosen->first}}, inner) ? chosen->second
                                                                                                  : Arrivals{};
}

CallBridges::Path CallBridges::path_of(const Reach& reach, const Arrivals& arrivals) const {
  Path path;
  for (std::optional<std::uint32_t> step = arrivals.step; step; step = reach.steps[*step].before)
    path.push_back(reach.steps[*step].frame);
  // With two call sites, the function is certain but the line is not.
  if (!arrivals.has_one_site)
    path.front() = {path.front().module, code_.routine(arrivals.caller).range.start, FrameKind::instruction};
  std::ranges::reverse(path);
  return path;
}

}  // namespace proflens
