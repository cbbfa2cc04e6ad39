// cycles.h: groups of functions that call each other.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/call_graph.h"

namespace proflens {

enum class CycleKind {
  // Some stack has a member twice.
  recursion,
  // The cycle arises only from merging stacks.
  artefact,
  // There are no stacks to tell by.
  unknown,
};

struct Cycle {
  CycleKind kind = CycleKind::unknown;
  // The cost with at least one member on the stack.
  Cost inclusive = 0;
  // By falling inclusive cost. A function that calls only itself is a cycle of one.
  std::vector<FunctionId> members;
  // Light edges without which there would be no cycle.
  std::vector<EdgeId> closing_edges;
};

// By falling inclusive cost. `graph` is that of the same profile and metric.
[[nodiscard]] std::vector<Cycle> find_cycles(const Profile& profile, MetricId metric, const CallGraph& graph);

[[nodiscard]] constexpr std::string_view name_of(CycleKind kind) {
  return kind == CycleKind::recursion ? "recursion" : kind == CycleKind::artefact ? "artefact" : "unknown";
}

}  // namespace proflens
