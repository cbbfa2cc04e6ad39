// function_costs.h: the self and inclusive cost of each function, from stacks or from arcs.
#pragma once

#include <optional>
#include <vector>

#include "model/profile.h"

namespace proflens {

class StackWalk;
struct ArcFlow;

struct FunctionCost {
  Cost self = 0;
  // A sample counts once, however often the function is in its stack.
  Cost inclusive = 0;
  // Recursive calls too. Meaningful if FunctionCosts::has_calls.
  std::uint64_t calls = 0;
  // Whether the function occurs at all for this event and selection.
  bool present = false;
};

struct FunctionCosts {
  IdVector<FunctionId, FunctionCost> of;
  bool has_calls = false;
  // Whether inclusive costs are estimated, not measured.
  bool estimated = false;
  // The largest standard error that random walks add to an estimate; 0 if none were needed.
  Cost walk_error = 0;
};

[[nodiscard]] FunctionCosts function_costs(const Profile& profile, MetricId metric);
// The same, for a caller that already has one of these.
[[nodiscard]] FunctionCosts function_costs(const Profile& profile, const StackWalk& walk);
[[nodiscard]] FunctionCosts function_costs(const Profile& profile, const ArcFlow& flow);

// The functions that are present, by falling self cost, then inclusive cost, then name.
[[nodiscard]] std::vector<FunctionId> by_self_cost(const Profile& profile, const FunctionCosts& costs);

}  // namespace proflens
