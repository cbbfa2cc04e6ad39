#include "analysis/function_costs.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "analysis/arc_flow.h"
#include "analysis/stack_walk.h"
#include "support/bytes.h"

namespace proflens {
namespace {

FunctionCosts with_calls_only(const Profile& profile) {
  FunctionCosts costs{IdVector<FunctionId, FunctionCost>(profile.functions.size()), profile.graph.has_call_counts};
  for (const Arc& arc : profile.graph.arcs) {
    costs.of[profile.locations[arc.site].function].present = costs.of[arc.callee].present = true;
    if (costs.has_calls) costs.of[arc.callee].calls += arc.calls;
  }
  return costs;
}

}  // namespace

FunctionCosts function_costs(const Profile& profile, const StackWalk& walk) {
  FunctionCosts costs = with_calls_only(profile);
  costs.estimated = profile.stacks_are_estimated;
  IdVector<FunctionId, std::uint32_t> depth(profile.functions.size());
  walk.run(
      [&](StackId stack) {
        const FunctionId function = profile.function_of(stack);
        FunctionCost& cost = costs.of[function];
        cost.present = true;
        cost.self += walk.self(stack);
        if (depth[function]++ == 0) cost.inclusive += walk.inclusive(stack);
      },
      [&](StackId stack) { --depth[profile.function_of(stack)]; });
  return costs;
}

FunctionCosts function_costs(const Profile& profile, const ArcFlow& flow) {
  FunctionCosts costs = with_calls_only(profile);
  costs.estimated = flow.estimated;
  costs.walk_error = flow.walk_error;
  for (const LocationId location : profile.graph.self_locations)
    costs.of[profile.locations[location].function].present = true;
  for (const FunctionId function : costs.of.ids()) {
    costs.of[function].self = flow.self[function];
    costs.of[function].inclusive = flow.inclusive[function];
    // With neither cost nor calls, it is there only for another event.
    if (!costs.has_calls && profile.metrics.size() > 1 && flow.inclusive[function] == 0 && flow.self[function] == 0)
      costs.of[function].present = false;
  }
  return costs;
}

FunctionCosts function_costs(const Profile& profile, MetricId metric) {
  return profile.has_stacks ? function_costs(profile, StackWalk(profile, metric))
                            : function_costs(profile, trace_arc_flow(profile, metric));
}

std::vector<FunctionId> by_self_cost(const Profile& profile, const FunctionCosts& costs) {
  // The keys are copied out, so that most comparisons touch no other memory.
  struct Row {
    Cost self;
    Cost inclusive;
    std::uint64_t name_start;
    std::string_view name;
    FunctionId function;
  };
  std::vector<Row> rows;
  for (const FunctionId function : costs.of.ids()) {
    const FunctionCost& cost = costs.of[function];
    if (!cost.present) continue;
    const std::string& name = profile.functions[function].name;
    std::array<std::uint8_t, 8> start{};
    std::copy_n(name.begin(), std::min(name.size(), start.size()), start.begin());
    rows.push_back({cost.self, cost.inclusive, load<std::uint64_t>(start.data(), std::endian::big), name, function});
  }
  std::ranges::sort(rows, [](const Row& a, const Row& b) {
    return std::tie(b.self, b.inclusive, a.name_start, a.name, a.function) <
           std::tie(a.self, a.inclusive, b.name_start, b.name, b.function);
  });
  std::vector<FunctionId> order(rows.size());
  std::ranges::transform(rows, order.begin(), &Row::function);
  return order;
}

}  // namespace proflens
