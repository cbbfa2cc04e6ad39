#include "analysis/merge_graph.h"

#include <map>

#include "analysis/function_costs.h"
#include "support/error.h"

namespace proflens {
namespace {

std::array<CostMatrix*, 3> matrices_of(ArcGraph& graph) {
  return {&graph.self_costs, &graph.arc_costs, &graph.known_inclusive};
}

// A function's inclusive cost is known in the sum if it is known, or needs no estimate, in both parts.
void add_known_inclusive(const Profile& profile, const IdMaps& ids, Profile& sum) {
  struct Known {
    bool in_sum = false;
    bool in_added = false;
    bool is_exact = true;
    std::vector<Cost> costs;
  };
  std::map<FunctionId, Known> known;
  for (const FunctionId function : sum.graph.known_functions) known[function].in_sum = true;
  for (const FunctionId function : profile.graph.known_functions) known[ids.functions[function]].in_added = true;
  if (known.empty()) return;
  update_totals(sum);
  for (auto& [function, entry] : known) entry.costs.resize(sum.metrics.size());

  for (const bool is_added : {false, true}) {
    const Profile& part = is_added ? profile : sum;
    for (const MetricId metric : part.metrics.ids()) {
      const FunctionCosts costs = function_costs(part, metric);
      for (const FunctionId function : costs.of.ids()) {
        const auto found = known.find(is_added ? ids.functions[function] : function);
        if (found == known.end() || !costs.of[function].present) continue;
        Known& entry = found->second;
        if (costs.estimated && !(is_added ? entry.in_added : entry.in_sum)) entry.is_exact = false;
        add_checked(entry.costs[(is_added ? ids.metrics[metric] : metric).index()], costs.of[function].inclusive);
      }
    }
  }
  sum.graph.known_functions.clear();
  sum.graph.known_inclusive = CostMatrix(sum.metrics.size());
  for (const auto& [function, entry] : known) {
    if (!entry.is_exact) continue;
    sum.graph.known_functions.push_back(function);
    std::ranges::copy(entry.costs, sum.graph.known_inclusive.add_row().begin());
  }
}

}  // namespace

void raise_decimals(Profile& profile, MetricId metric, int decimals) {
  Cost factor = 1;
  for (int& own = profile.metrics[metric].decimals; own < decimals; ++own) factor *= 10;
  if (factor == 1) return;
  const auto raise = [&](Cost& cost) {
    if (__builtin_mul_overflow(cost, factor, &cost)) fail_cost_overflow();
  };
  raise(profile.metrics[metric].total);
  for (Sample& sample : profile.samples) {
    if (sample.metric == metric) raise(sample.weight);
  }
  for (CostMatrix* costs : matrices_of(profile.graph)) {
    for (std::size_t row = 0; row < costs->rows(); ++row) raise(costs->at(row, metric));
  }
}

void widen_graph(Profile& profile) {
  for (CostMatrix* costs : matrices_of(profile.graph)) {
    if (costs->metrics() == profile.metrics.size()) continue;
    CostMatrix wider(profile.metrics.size(), costs->rows());
    for (std::size_t row = 0; row < costs->rows(); ++row) std::ranges::copy(costs->row(row), wider.row(row).begin());
    *costs = std::move(wider);
  }
}

void GraphSum::add(const Profile& profile, const IdMaps& ids, Profile& sum) {
  add_known_inclusive(profile, ids, sum);
  const ArcGraph& from = profile.graph;
  ArcGraph& to = sum.graph;
  const auto add_row = [&](std::span<const Cost> costs, std::span<Cost> sums) {
    for (const MetricId metric : ids.metrics.ids())
      add_checked(sums[ids.metrics[metric].index()], costs[metric.index()]);
  };
  for (std::size_t row = 0; row < from.self_locations.size(); ++row) {
    const LocationId location = ids.locations[from.self_locations[row]];
    const auto [entry, added] = self_rows_.try_emplace(location, to.self_locations.size());
    if (added) to.self_locations.push_back(location);
    add_row(from.self_costs.row(row), added ? to.self_costs.add_row() : to.self_costs.row(entry->second));
  }
  for (std::size_t row = 0; row < from.arcs.size(); ++row) {
    const Arc arc{ids.locations[from.arcs[row].site], ids.functions[from.arcs[row].callee]};
    const auto [entry, added] = arc_rows_.try_emplace({arc.site, arc.callee}, to.arcs.size());
    if (added) to.arcs.push_back(arc);
    std::uint64_t& calls = to.arcs[entry->second].calls;
    if (__builtin_add_overflow(calls, from.arcs[row].calls, &calls)) {
      throw Error("the calls add up to more than 64 bits can hold");
    }
    if (from.arc_costs.rows() == 0) continue;
    add_row(from.arc_costs.row(row), added ? to.arc_costs.add_row() : to.arc_costs.row(entry->second));
  }
  to.costs_are_estimated = to.costs_are_estimated || from.costs_are_estimated;
}

}  // namespace proflens
