// call_graph.h: who calls whom, and at what cost.
#pragma once

#include <vector>

#include "analysis/function_costs.h"
#include "support/grouping.h"

namespace proflens {

using EdgeId = Id<struct EdgeTag>;

struct CallEdge {
  FunctionId caller;
  FunctionId callee;
  // A sample counts once, however often the call is in its stack.
  Cost cost = 0;
  std::uint64_t calls = 0;
};

struct CallGraph {
  FunctionCosts functions;
  // One for each caller and callee, by falling cost. The groups below keep that order.
  IdVector<EdgeId, CallEdge> edges;
  Grouping<FunctionId, EdgeId> calls_from;
  Grouping<FunctionId, EdgeId> calls_to;

  // Sets the two groups from `functions` and `edges`.
  void group_edges();
};

[[nodiscard]] CallGraph build_call_graph(const Profile& profile, MetricId metric);

}  // namespace proflens
