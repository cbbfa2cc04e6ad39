// closing_edges.h: picks light edges whose removal leaves a call graph with no cycle.
#pragma once

#include <span>
#include <vector>

#include "analysis/components.h"

namespace proflens {

struct WeightedEdge {
  FunctionId caller;
  FunctionId callee;
  double weight = 0;
};

struct CycleBreak {
  Components components;
  // One for each edge. Edges between the same two functions go or stay together.
  std::vector<bool> closes_cycle;
};

[[nodiscard]] CycleBreak break_cycles(std::size_t functions, std::span<const WeightedEdge> edges);

}  // namespace proflens
