#include "drawing/call_table.h"

#include <algorithm>

namespace proflens {

CallTable::CallTable(const Profile& profile, MetricId metric)
    : graph_(build_call_graph(profile, metric)),
      cycles_(find_cycles(profile, metric, graph_)),
      ranking_(by_self_cost(profile, graph_.functions)) {}

CallTable::CallTable(const Diff& diff, std::vector<DiffEdge> edges)
    : ranking_(diff.ranking), diff_(&diff), diff_edges_(std::move(edges)) {
  const auto larger = [](const auto& sides) { return std::max(sides.before, sides.after); };
  graph_.functions.has_calls = diff.has_calls;
  graph_.functions.estimated = diff.inclusive_estimated;
  for (const FunctionChange& change : diff.functions) {
    graph_.functions.of.add({larger(change.self), larger(change.inclusive), larger(change.calls), true});
  }
  for (const DiffEdge& edge : diff_edges_)
    graph_.edges.add({edge.caller, edge.callee, larger(edge.cost), larger(edge.calls)});
  graph_.group_edges();
}

Figures CallTable::figures(FunctionId function) const {
  if (diff_) {
    const FunctionChange& change = diff_->functions[function];
    return {function, change.self, change.inclusive, change.calls, change.presence};
  }
  const FunctionCost& cost = graph_.functions.of[function];
  return {function, {.after = cost.self}, {.after = cost.inclusive}, {.after = has_calls() ? cost.calls : 0}};
}

Figures CallTable::figures(EdgeId edge) const {
  const CallEdge& call = graph_.edges[edge];
  Figures result{.function = call.callee,
                 .inclusive = {.after = call.cost},
                 .calls = {.after = has_calls() ? call.calls : 0},
                 .has_self = false};
  if (diff_) {
    const DiffEdge& change = diff_edges_[edge.index()];
    result.inclusive = change.cost;
    result.calls = change.calls;
    result.presence = change.presence;
  }
  return result;
}

}  // namespace proflens
