#include "validate/call_bridge.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace proflens {
namespace {

// The search gives up past these, and the answer is then a gap.
constexpr std::size_t most_routines = 150;
constexpr std::size_t most_skipped_frames = 4;

struct Paths {
  // Of paths that differ in their functions; counted up to 2.
  int count = 0;
  std::vector<Bridge::Frame> first;
  // An indirect call could make a further path: from the owner itself, or from a function after it.
  bool owner_calls_anywhere = false;
  bool others_call_anywhere = false;
};

class PathSearch {
 public:
  PathSearch(CodeIndex& code, RoutineId inner) : code_(code), inner_(inner) {}

  Paths from(RoutineId owner) && {
    visit(owner);
    return std::move(paths_);
  }

 private:
  // The recursion is no deeper than most_skipped_frames.
  void visit(RoutineId caller) {
    const bool is_owner = path_.empty();
    absl::flat_hash_set<RoutineId> tried;
    for (const CallOut& call : code_.facts(caller).calls) {
      // A function that set up a frame of its own would have been the owner.
      if (!is_owner && call.linkage == Linkage::framed) continue;
      const Destinations reached = code_.with_jumps(call.targets);
      if (reached.anywhere) (is_owner ? paths_.owner_calls_anywhere : paths_.others_call_anywhere) = true;
      path_.push_back({code_.routine(caller).module, call.return_address, FrameKind::return_address});
      if (code_.includes(reached, inner_)) arrive(caller, tried.insert(inner_).second);
      for (const RoutineId next : reached.routines) {
        if (next == inner_ || paths_.count > 1 || !may_be_skipped(next) || !tried.insert(next).second) continue;
        if (path_.size() == most_skipped_frames || ++visited_ > most_routines) {
          paths_.others_call_anywhere = true;
        } else {
          visit(next);
        }
      }
      path_.pop_back();
    }
  }

  bool may_be_skipped(RoutineId routine) {
    return std::ranges::any_of(code_.facts(routine).calls,
                               [](const CallOut& call) { return call.linkage != Linkage::framed; });
  }

  void arrive(RoutineId caller, bool is_new_path) {
    if (is_new_path && paths_.count++ == 0) paths_.first = path_;
    // With two call sites, the function is certain but the line is not.
    if (!is_new_path && paths_.count == 1 && paths_.first.size() == path_.size()) {
      paths_.first.back() = {code_.routine(caller).module, code_.routine(caller).range.start, FrameKind::instruction};
    }
  }

  CodeIndex& code_;
  RoutineId inner_;
  std::vector<Bridge::Frame> path_;
  std::size_t visited_ = 0;
  Paths paths_;
};

bool may_own_record(CodeIndex& code, RoutineId routine) {
  const RoutineFacts& facts = code.facts(routine);
  return !code.routine(routine).is_split_off() &&
         (facts.sets_up_frame ||
          std::ranges::any_of(facts.calls, [](const CallOut& call) { return call.linkage == Linkage::unknown; }));
}

}  // namespace

Bridge bridge_call(CodeIndex& code, const Destinations& called, RoutineId inner) {
  const bool is_closed = !called.anywhere && called.chosen_in.empty();
  std::vector<RoutineId> owners;
  std::ranges::copy_if(called.routines, std::back_inserter(owners),
                       [&](RoutineId routine) { return may_own_record(code, routine); });
  if (owners.empty()) return {is_closed ? Bridge::Support::contradicted : Bridge::Support::open};

  // Of several owners, which tail calls allow, only those count that can lead to the frame.
  std::vector<std::pair<RoutineId, Paths>> leading;
  bool is_connected = false;
  for (const RoutineId owner : owners) {
    Paths paths = inner ? PathSearch(code, inner).from(owner) : Paths{.others_call_anywhere = true};
    is_connected = is_connected || paths.count > 0;
    if (paths.count > 0 || paths.owner_calls_anywhere || paths.others_call_anywhere)
      leading.emplace_back(owner, std::move(paths));
  }
  if (leading.empty()) return {is_closed ? Bridge::Support::contradicted : Bridge::Support::open};
  Bridge bridge{is_connected ? Bridge::Support::connected : Bridge::Support::open};
  if (leading.size() > 1 || (!is_closed && !is_connected)) return bridge;

  const auto& [owner, paths] = leading.front();
  const Routine& known = code.routine(owner);
  // Code of another module cannot call this one's directly, so a direct call within it outweighs indirect ones.
  const bool is_local_call = paths.count == 1 && paths.first.size() == 1 && code.routine(inner).module == known.module;
  if (paths.count == 1 && (is_local_call || (!paths.owner_calls_anywhere && !paths.others_call_anywhere))) {
    bridge.proven = paths.first;
    bridge.has_gap = false;
    return bridge;
  }
  bridge.proven = {{known.module, known.range.start, FrameKind::instruction}};
  bridge.has_gap = paths.count > 0 || paths.others_call_anywhere || code.routine(inner).module != known.module;
  return bridge;
}

}  // namespace proflens
