#include "analysis/diff/function_matching.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "analysis/diff/cost_series.h"
#include "analysis/diff/stable_names.h"
#include "analysis/used_stacks.h"
#include "model/profile_builder.h"
#include "support/parallel.h"
#include "support/text.h"

namespace proflens {
namespace {

using GroupId = Id<struct GroupTag>;
// The same for a module in every run.
using ModuleKey = std::uint32_t;
constexpr ModuleKey no_module = 0;
constexpr ModuleKey main_module = 1;

// A function of one run.
struct Member {
  std::uint32_t run;
  FunctionId function;
  std::string name;
  GroupId group;
};

// The members that count as one function.
struct Group {
  ModuleKey module;
  std::string_view name;
  Sides sides;
  // Set if this group turned out to be another under a different key.
  GroupId same_as;
};

std::vector<Member> members_of(const ComparedRun& run, std::uint32_t index) {
  const Profile& profile = *run.profile;
  IdVector<FunctionId, std::uint8_t> used(profile.functions.size());
  const auto used_stacks = mark_used_stacks(profile, run.metric);
  for (const StackId stack : profile.stacks.ids()) {
    if (used_stacks[stack]) used[profile.function_of(stack)] = 1;
  }
  const ArcGraph& graph = profile.graph;
  for (std::size_t row = 0; row < graph.self_locations.size(); ++row) {
    if (graph.self_costs.at(row, run.metric) != 0) used[profile.locations[graph.self_locations[row]].function] = 1;
  }
  for (const Arc& arc : graph.arcs) used[profile.locations[arc.site].function] = used[arc.callee] = 1;

  std::vector<Member> members;
  for (const FunctionId function : profile.functions.ids()) {
    if (used[function]) members.push_back({index, function, stable_function_name(profile.functions[function].name)});
  }
  return members;
}

// The last `parts` components of a path.
std::string_view tail_of(std::string_view path, std::size_t parts) {
  std::size_t start = path.size();
  for (; parts > 0; --parts) {
    start = start == 0 ? std::string_view::npos : path.rfind('/', start - 1);
    if (start == std::string_view::npos) return path;
  }
  return path.substr(start + 1);
}

class Matcher {
 public:
  Matcher(std::span<ComparedRun> runs, unsigned jobs) : runs_(runs) {
    std::vector<std::vector<Member>> found(runs.size());
    parallel_for(runs.size(), jobs, [&](std::size_t run) { found[run] = members_of(runs[run], run); });
    for (std::vector<Member>& members : found) std::ranges::move(members, std::back_inserter(members_));
  }

  Profile match() {
    group_by_module_and_name();
    split_by_file();
    for (const Member& member : members_) groups_[member.group].sides.add(runs_[member.run].side);
    // Each of these catches a kind of move: to another file, to another module, and into or out of line, since an
    // inlined function may be known only by its bare name.
    pair_leftovers([](const Group& group) { return std::pair(group.module, group.name); },
                   [](const Group&, const Group&) { return true; });
    pair_leftovers([](const Group& group) { return std::pair(no_module, group.name); },
                   [&](const Group& one, const Group& other) {
                     return one.module == no_module || other.module == no_module ||
                            module_sides_[one.module].has_one() || module_sides_[other.module].has_one();
                   });
    pair_leftovers(
        [](const Group& group) { return std::pair(group.module, group.name.substr(0, group.name.rfind('('))); },
        [](const Group& one, const Group& other) { return contains(one.name, "(") != contains(other.name, "("); });
    return name_table();
  }

 private:
  [[nodiscard]] const Function& function_of(const Member& member) const {
    return runs_[member.run].profile->functions[member.function];
  }
  [[nodiscard]] std::string_view file_of(const Member& member) const {
    return runs_[member.run].profile->file_name(function_of(member).file);
  }

  std::vector<IdVector<ModuleId, ModuleKey>> key_modules() {
    absl::flat_hash_map<std::string, ModuleKey> keys;
    for (const ComparedRun& run : runs_) {
      for (const Module& module : run.profile->modules) {
        if (module.is_main) keys[stable_module_name(module.path)] = main_module;
      }
    }
    module_sides_.resize(main_module + 1);
    std::vector<IdVector<ModuleId, ModuleKey>> of_runs;
    for (const ComparedRun& run : runs_) {
      auto& of_run = of_runs.emplace_back();
      for (const Module& module : run.profile->modules) {
        const auto [entry, added] = keys.try_emplace(stable_module_name(module.path), module_sides_.size());
        if (added) module_sides_.emplace_back();
        module_sides_[entry->second].add(run.side);
        of_run.add(entry->second);
      }
    }
    return of_runs;
  }

  void group_by_module_and_name() {
    const auto module_keys = key_modules();
    absl::flat_hash_map<std::pair<ModuleKey, std::string_view>, GroupId> index(members_.size() / runs_.size());
    for (Member& member : members_) {
      const ModuleId module = function_of(member).module;
      const ModuleKey key = module ? module_keys[member.run][module] : no_module;
      const auto [entry, added] = index.try_emplace({key, member.name}, groups_.size());
      if (added) groups_.add({key, member.name});
      member.group = entry->second;
    }
  }

  void split_by_file() {
    const Grouping<GroupId, Member*> members(groups_.size(), [&](auto add) {
      for (Member& member : members_) {
        if (function_of(member).file) add(member.group, &member);
      }
    });
    for (const GroupId group : groups_.ids()) {
      std::array<std::string_view, 2> first_file;
      const bool has_namesakes = std::ranges::any_of(members[group], [&](const Member* member) {
        std::string_view& first = first_file[runs_[member->run].side];
        if (first.empty()) first = file_of(*member);
        return first != file_of(*member);
      });
      if (has_namesakes) split(group, members[group]);
    }
  }

  // Tells namesakes apart by as little of their paths as will do, since the rest is the folder of the build.
  void split(GroupId group, std::span<Member* const> members) {
    constexpr std::size_t longest_tail = 16;
    std::vector<std::string> paths;
    for (const Member* member : members) paths.push_back(std::filesystem::path(file_of(*member)).lexically_normal());
    const auto distinct_in_runs = [&](std::size_t parts) {
      absl::flat_hash_set<std::pair<std::uint32_t, std::string_view>> tails;
      for (std::size_t at = 0; at < members.size(); ++at) tails.emplace(members[at]->run, tail_of(paths[at], parts));
      return tails.size();
    };
    std::size_t parts = 1;
    for (const std::size_t files = distinct_in_runs(longest_tail); distinct_in_runs(parts) < files;) ++parts;

    std::map<std::string_view, GroupId> by_tail;
    for (std::size_t at = 0; at < members.size(); ++at) {
      GroupId& own = by_tail[tail_of(paths[at], parts)];
      if (!own) own = groups_.add(groups_[group]);
      members[at]->group = own;
    }
    if (by_tail.size() > 1) return;
    for (Member* member : members) member->group = group;
  }

  // Joins a function that only one side has to one that only the other has, if no third has the same key.
  template <class Key, class Accept>
  void pair_leftovers(Key key_of, Accept accept) {
    struct Candidates {
      std::array<GroupId, 2> of_side;
      int count = 0;
    };
    absl::flat_hash_map<std::pair<ModuleKey, std::string_view>, Candidates> candidates;
    for (const GroupId id : groups_.ids()) {
      const Group& group = groups_[id];
      if (!group.sides.has_one()) continue;
      Candidates& same_key = candidates[key_of(group)];
      same_key.of_side[group.sides.has(before_side) ? before_side : after_side] = id;
      ++same_key.count;
    }
    for (const auto& [key, same_key] : candidates) {
      const auto [before, after] = same_key.of_side;
      if (same_key.count != 2 || !before || !after || !accept(groups_[before], groups_[after])) continue;
      const bool keep_after = groups_[after].name.size() >= groups_[before].name.size();
      groups_[keep_after ? before : after].same_as = keep_after ? after : before;
      groups_[before].sides.add(after_side);
      groups_[after].sides.add(before_side);
    }
  }

  Profile name_table() {
    Profile names;
    ProfileBuilder builder(names);
    IdVector<GroupId, FunctionId> ids(groups_.size());
    std::vector<const Member*> shown;
    for (ComparedRun& run : runs_) run.function_ids.assign(run.profile->functions.size(), FunctionId());
    for (const Member& member : members_) {
      const GroupId group = groups_[member.group].same_as ? groups_[member.group].same_as : member.group;
      if (!ids[group]) {
        ids[group] = names.functions.add({.name = std::string(groups_[group].name)});
        shown.push_back(&member);
      }
      runs_[member.run].function_ids[member.function] = ids[group];
      const Member*& latest = shown[ids[group].index()];
      if (member.run != latest->run || !function_of(*latest).file) latest = &member;
    }
    for (const FunctionId id : names.functions.ids()) {
      const Member& member = *shown[id.index()];
      const Function& original = function_of(member);
      Function& function = names.functions[id];
      function.file = builder.file(file_of(member));
      function.line = original.line;
      if (original.module) {
        const Module& module = runs_[member.run].profile->modules[original.module];
        const std::size_t known = names.modules.size();
        function.module = builder.module(module.path, module.build_id);
        if (names.modules.size() > known) names.modules.back() = module;
      }
      names.locations.add({id, function.file});
    }
    return names;
  }

  std::span<ComparedRun> runs_;
  std::vector<Member> members_;
  IdVector<GroupId, Group> groups_;
  // For each ModuleKey, the sides that have it.
  std::vector<Sides> module_sides_;
};

}  // namespace

Profile match_functions(std::span<ComparedRun> runs, unsigned jobs) { return Matcher(runs, jobs).match(); }

}  // namespace proflens
