#include "analysis/call_graph.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/arc_flow.h"
#include "analysis/stack_walk.h"

namespace proflens {
namespace {

class EdgeTable {
 public:
  explicit EdgeTable(IdVector<EdgeId, CallEdge>& edges) : edges_(edges) {}

  EdgeId between(FunctionId caller, FunctionId callee) {
    const auto [entry, added] = ids_.try_emplace(std::uint64_t{caller.index()} << 32 | callee.index());
    if (added) entry->second = edges_.add({caller, callee});
    return entry->second;
  }

 private:
  IdVector<EdgeId, CallEdge>& edges_;
  absl::flat_hash_map<std::uint64_t, EdgeId> ids_;
};

void add_stack_edges(const Profile& profile, const StackWalk& walk, EdgeTable& table, CallGraph& graph) {
  IdVector<EdgeId, std::uint32_t> depth;
  std::vector<EdgeId> path;
  walk.run(
      [&](StackId stack) {
        const StackId parent = profile.stacks.parent(stack);
        if (!parent) return;
        const EdgeId edge = path.emplace_back(table.between(profile.function_of(parent), profile.function_of(stack)));
        depth.resize(graph.edges.size());
        if (depth[edge]++ == 0) graph.edges[edge].cost += walk.inclusive(stack);
      },
      [&](StackId stack) {
        if (!profile.stacks.parent(stack)) return;
        --depth[path.back()];
        path.pop_back();
      });
}

}  // namespace

void CallGraph::group_edges() {
  const auto grouped_by = [&](FunctionId CallEdge::* end) {
    return Grouping<FunctionId, EdgeId>(functions.of.size(), [&](auto add) {
      for (const EdgeId edge : edges.ids()) add(edges[edge].*end, edge);
    });
  };
  calls_from = grouped_by(&CallEdge::caller);
  calls_to = grouped_by(&CallEdge::callee);
}

CallGraph build_call_graph(const Profile& profile, MetricId metric) {
  CallGraph graph;
  EdgeTable table(graph.edges);
  ArcFlow flow;
  if (profile.has_stacks) {
    const StackWalk walk(profile, metric);
    graph.functions = function_costs(profile, walk);
    add_stack_edges(profile, walk, table, graph);
  } else {
    flow = trace_arc_flow(profile, metric);
    graph.functions = function_costs(profile, flow);
  }
  for (const ArcId id : IdRange<ArcId>(profile.graph.arcs.size())) {
    const Arc& arc = profile.graph.arcs[id.index()];
    const EdgeId edge = table.between(profile.locations[arc.site].function, arc.callee);
    if (graph.functions.has_calls) graph.edges[edge].calls += arc.calls;
    if (!profile.has_stacks) graph.edges[edge].cost += flow.through_arc[id];
  }

  std::stable_sort(graph.edges.begin(), graph.edges.end(), [](const CallEdge& a, const CallEdge& b) {
    return std::pair(a.cost, a.calls) > std::pair(b.cost, b.calls);
  });
  graph.group_edges();
  return graph;
}

}  // namespace proflens
