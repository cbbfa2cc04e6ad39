#include "analysis/caller_chain.h"

#include <algorithm>
#include <cmath>

namespace proflens {
namespace {

FunctionId caller_of(const Profile& profile, const Arc& arc) { return profile.locations[arc.site].function; }

struct Weights {
  IdVector<ArcId, double> of_arc;
  IdVector<FunctionId, double> incoming;
  IdVector<FunctionId, double> from_root;
  IdVector<FunctionId, bool> are_costs;
};

// An arc weighs its cost. Where a function's arcs have no cost they weigh their calls, and failing that the same.
Weights weigh_arcs(const Profile& profile, MetricId metric, const CallerChain& chain) {
  const ArcGraph& graph = profile.graph;
  const std::size_t functions = profile.functions.size();
  Weights weights{IdVector<ArcId, double>(graph.arcs.size()), IdVector<FunctionId, double>(functions),
                  IdVector<FunctionId, double>(functions), IdVector<FunctionId, bool>(functions)};
  const auto weigh_the_rest = [&](auto weight_of) {
    const IdVector<FunctionId, double> already = weights.incoming;
    for (const ArcId id : weights.of_arc.ids()) {
      const Arc& arc = graph.arcs[id.index()];
      if (already[arc.callee] > 0 || weights.from_root[arc.callee] > 0) continue;
      if (caller_of(profile, arc) != arc.callee)
        weights.incoming[arc.callee] += weights.of_arc[id] = weight_of(id, arc);
    }
  };

  if (chain.has_costs) {
    weigh_the_rest([&](ArcId id, const Arc& /*arc*/) {
      return static_cast<double>(std::max<Cost>(0, graph.arc_costs.at(id.index(), metric)));
    });
    // Cost that no caller accounts for, as in a thread's first function.
    IdVector<FunctionId, double> spent(functions);
    for (const FunctionId function : spent.ids()) spent[function] = static_cast<double>(chain.self[function]);
    for (const ArcId id : weights.of_arc.ids()) spent[caller_of(profile, graph.arcs[id.index()])] += weights.of_arc[id];
    for (std::size_t row = 0; row < graph.known_functions.size(); ++row) {
      spent[graph.known_functions[row]] = static_cast<double>(graph.known_inclusive.at(row, metric));
    }
    for (const FunctionId function : spent.ids()) {
      if (weights.incoming[function] == 0) continue;
      weights.are_costs[function] = true;
      weights.from_root[function] = std::max(0.0, spent[function] - weights.incoming[function]);
    }
  }
  weigh_the_rest([](ArcId /*id*/, const Arc& arc) { return static_cast<double>(arc.calls); });
  weigh_the_rest([](ArcId /*id*/, const Arc& /*arc*/) { return 1.0; });
  return weights;
}

// A component that nothing calls was entered from outside, most likely at main or at its least called member.
void add_missing_roots(const Profile& profile, const Components& components, Weights& weights) {
  IdVector<ComponentId, bool> entered(components.count);
  for (const ArcId id : weights.of_arc.ids()) {
    const Arc& arc = profile.graph.arcs[id.index()];
    const ComponentId component = components.of[arc.callee];
    if (weights.of_arc[id] > 0 && components.of[caller_of(profile, arc)] != component) entered[component] = true;
  }
  for (const ComponentId component : components.callees_first()) {
    const auto members = components.members[component];
    if (entered[component] || std::ranges::any_of(members, [&](FunctionId f) { return weights.from_root[f] > 0; }))
      continue;
    weights.from_root[std::ranges::min(members, {}, [&](FunctionId member) {
      return std::pair(profile.functions[member].name != "main", weights.incoming[member]);
    })] = 1;
  }
}

}  // namespace

CallerChain::CallerChain(const Profile& profile, MetricId metric)
    : has_costs(profile.graph.arc_costs.rows() > 0), self(profile.functions.size()), throughput(self.size()) {
  const ArcGraph& graph = profile.graph;
  for (std::size_t row = 0; row < graph.self_locations.size(); ++row) {
    self[profile.locations[graph.self_locations[row]].function] += graph.self_costs.at(row, metric);
  }
  Weights weights = weigh_arcs(profile, metric, *this);
  const auto for_each_weighted_arc = [&](auto visit) {
    for (const ArcId id : weights.of_arc.ids()) {
      const Arc& arc = graph.arcs[id.index()];
      if (weights.of_arc[id] > 0) visit(caller_of(profile, arc), arc.callee, id);
    }
  };
  components = find_components(self.size(), {self.size(), [&](auto add) {
                                               for_each_weighted_arc([&](FunctionId caller, FunctionId callee,
                                                                         ArcId /*id*/) { add(caller, callee); });
                                             }});
  add_missing_roots(profile, components, weights);
  weighed_by_cost = std::move(weights.are_costs);

  for (const FunctionId function : self.ids())
    throughput[function] = weights.incoming[function] + weights.from_root[function];
  steps = {self.size(), [&](auto add) {
             for_each_weighted_arc([&](FunctionId caller, FunctionId callee, ArcId id) {
               add(callee, CallerStep{caller, id, weights.of_arc[id] / throughput[callee]});
             });
             for (const FunctionId function : self.ids()) {
               if (weights.from_root[function] > 0)
                 add(function, CallerStep{{}, {}, weights.from_root[function] / throughput[function]});
             }
           }};
}

Cost Apportioner::next(double weight) {
  weight_so_far_ += weight;
  const Cost due = round_within(static_cast<double>(cost_) * (weight_so_far_ / total_weight_), given_, cost_);
  return due - std::exchange(given_, due);
}

Cost round_within(double value, Cost bound, Cost other_bound) {
  const auto [low, high] = std::minmax(bound, other_bound);
  if (value >= static_cast<double>(high)) return high;
  // Written so that NaN gives the lower bound.
  return value > static_cast<double>(low) ? std::clamp<Cost>(std::llround(value), low, high) : low;
}

}  // namespace proflens
