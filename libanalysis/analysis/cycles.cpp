#include "analysis/cycles.h"

#include <algorithm>

#include "analysis/closing_edges.h"
#include "analysis/stack_walk.h"

namespace proflens {
namespace {

using CycleId = Id<struct CycleTag>;
using CycleOf = IdVector<FunctionId, CycleId>;

void measure_by_stacks(const Profile& profile, MetricId metric, const CycleOf& cycle_of,
                       IdVector<CycleId, Cycle>& cycles) {
  if (!profile.stacks_are_estimated) {
    for (Cycle& cycle : cycles) cycle.kind = CycleKind::artefact;
  }
  IdVector<FunctionId, std::uint32_t> function_depth(cycle_of.size());
  IdVector<CycleId, std::uint32_t> cycle_depth(cycles.size());
  const StackWalk walk(profile, metric);
  walk.run(
      [&](StackId stack) {
        const FunctionId function = profile.function_of(stack);
        if (!cycle_of[function]) return;
        Cycle& cycle = cycles[cycle_of[function]];
        if (cycle_depth[cycle_of[function]]++ == 0) cycle.inclusive += walk.inclusive(stack);
        if (function_depth[function]++ > 0 && !profile.stacks_are_estimated) cycle.kind = CycleKind::recursion;
      },
      [&](StackId stack) {
        const FunctionId function = profile.function_of(stack);
        if (!cycle_of[function]) return;
        --cycle_depth[cycle_of[function]];
        --function_depth[function];
      });
}

// What a cycle's members spend themselves, and in calls out of it.
void measure_by_arcs(const CallGraph& graph, const CycleOf& cycle_of, IdVector<CycleId, Cycle>& cycles) {
  for (const FunctionId function : cycle_of.ids()) {
    if (!cycle_of[function]) continue;
    Cycle& cycle = cycles[cycle_of[function]];
    add_checked(cycle.inclusive, graph.functions.of[function].self);
    for (const EdgeId id : graph.calls_from[function]) {
      if (cycle_of[graph.edges[id].callee] != cycle_of[function]) add_checked(cycle.inclusive, graph.edges[id].cost);
    }
  }
}

}  // namespace

std::vector<Cycle> find_cycles(const Profile& profile, MetricId metric, const CallGraph& graph) {
  // A pseudo-frame stands for many functions, so a path through it is no cycle.
  IdVector<FunctionId, bool> is_pseudo;
  for (const Function& function : profile.functions) is_pseudo.add(pseudo::is_pseudo(function.name));
  std::vector<WeightedEdge> edges;
  std::vector<EdgeId> edge_ids;
  for (const EdgeId id : graph.edges.ids()) {
    const CallEdge& edge = graph.edges[id];
    if (is_pseudo[edge.caller] || is_pseudo[edge.callee]) continue;
    edges.push_back({edge.caller, edge.callee, static_cast<double>(edge.cost)});
    edge_ids.push_back(id);
  }
  const CycleBreak broken = break_cycles(profile.functions.size(), edges);

  IdVector<CycleId, Cycle> cycles;
  CycleOf cycle_of(profile.functions.size());
  for (std::size_t at = 0; at < edges.size(); ++at) {
    if (!broken.closes_cycle[at]) continue;
    if (!cycle_of[edges[at].caller]) {
      const auto members = broken.components.members[broken.components.of[edges[at].caller]];
      const CycleId added = cycles.add({.members = {members.begin(), members.end()}});
      for (const FunctionId member : members) cycle_of[member] = added;
    }
    cycles[cycle_of[edges[at].caller]].closing_edges.push_back(edge_ids[at]);
  }
  if (profile.has_stacks) {
    measure_by_stacks(profile, metric, cycle_of, cycles);
  } else {
    measure_by_arcs(graph, cycle_of, cycles);
  }

  std::vector<Cycle> sorted(std::make_move_iterator(cycles.begin()), std::make_move_iterator(cycles.end()));
  for (Cycle& cycle : sorted) {
    std::ranges::stable_sort(cycle.members, std::greater(),
                             [&](FunctionId member) { return graph.functions.of[member].inclusive; });
  }
  std::ranges::stable_sort(sorted, std::greater(), &Cycle::inclusive);
  return sorted;
}

}  // namespace proflens
