#include "analysis/diff/measurements.h"

#include <algorithm>

#include "analysis/expand_arcs.h"
#include "analysis/function_costs.h"
#include "model/profile_builder.h"
#include "support/parallel.h"

namespace proflens {
namespace {

using Paths = PrefixTree<CallNodeId, FunctionId>;

struct PreparedRun {
  // Has stacks.
  Profile profile;
  // Only if the run has arcs.
  std::optional<FunctionCosts> from_arcs;
};

PreparedRun prepare(const ComparedRun& run, const Profile& names) {
  PreparedRun prepared{under_common_ids(run, names, false)};
  if (!prepared.profile.functions.empty()) {
    prepared.from_arcs = function_costs(prepared.profile, MetricId(0));
    prepared.profile = expand_arcs(std::move(prepared.profile));
  }
  return prepared;
}

// `known` is the number of functions before any arcs were expanded.
std::vector<PathCost> add_paths(const ComparedRun& run, const Profile& profile, std::size_t known, Paths& paths,
                                ProfileBuilder& names) {
  const auto function_at = [&](StackId stack) {
    if (profile.locations.empty()) return FunctionId(profile.stacks.label(stack).location().index());
    const FunctionId function = profile.function_of(stack);
    return function.index() < known ? function : names.function(profile.functions[function].name);
  };
  IdVector<StackId, CallNodeId> nodes(profile.stacks.size());
  for (const StackId stack : profile.stacks.ids()) {
    const StackId parent = profile.stacks.parent(stack);
    nodes[stack] = paths.child(parent ? nodes[parent] : DiffTree::root, function_at(stack));
  }

  std::vector<PathCost> costs;
  costs.reserve(profile.samples.size());
  CostScaler scaled(run.scale);
  const auto scale = static_cast<double>(run.scale);
  const bool counts_samples = run.counts_samples();
  for (const Sample& sample : profile.samples) {
    const double magnitude = std::abs(static_cast<double>(sample.weight)) * scale;
    const double each = counts_samples && sample.count > 0 ? magnitude / sample.count : run.sample_cost;
    costs.push_back({nodes[sample.stack], scaled(sample.weight), magnitude * each});
  }
  return costs;
}

// Whether each node is the first of its function on its path, so that recursion is charged once.
IdVector<CallNodeId, std::uint8_t> outermost_nodes(const Paths& paths, std::size_t functions) {
  struct Links {
    CallNodeId first_child;
    CallNodeId next_sibling;
  };
  IdVector<CallNodeId, Links> links(paths.size());
  for (const CallNodeId node : paths.ids()) {
    if (paths.parent(node)) links[node].next_sibling = std::exchange(links[paths.parent(node)].first_child, node);
  }
  IdVector<CallNodeId, std::uint8_t> outermost(paths.size());
  IdVector<FunctionId, std::uint32_t> entered(functions);
  for (CallNodeId node = links[DiffTree::root].first_child; node && node != DiffTree::root;) {
    outermost[node] = entered[paths.label(node)]++ == 0 ? 1 : 0;
    CallNodeId next = links[node].first_child;
    for (; !next && node != DiffTree::root; node = paths.parent(node)) {
      --entered[paths.label(node)];
      next = links[node].next_sibling;
    }
    node = next;
  }
  return outermost;
}

void add_inclusive_from_paths(Measurements& all, std::size_t run, const IdVector<CallNodeId, std::uint8_t>& outermost) {
  IdVector<CallNodeId, std::pair<Cost, double>> below(all.paths.size());
  for (const PathCost& path : all.path_costs[run]) {
    below[path.node].first += path.cost;
    below[path.node].second += path.squares;
  }
  for (const CallNodeId node : all.paths.ids().reversed()) {
    const auto [cost, squares] = below[node];
    if (node == DiffTree::root || (cost == 0 && squares == 0)) continue;
    below[all.paths.parent(node)].first += cost;
    below[all.paths.parent(node)].second += squares;
    if (outermost[node]) all.inclusive.add(all.paths.label(node).index(), run, cost, squares);
  }
}

void add_inclusive_from_arcs(Measurements& all, std::size_t index, const ComparedRun& run, const FunctionCosts& costs) {
  for (const FunctionId function : costs.of.ids()) {
    const Cost cost = CostScaler(run.scale)(costs.of[function].inclusive);
    all.inclusive.add(function.index(), index, cost, std::abs(static_cast<double>(cost)) * run.sample_cost);
  }
  all.inclusive_estimated = all.inclusive_estimated || costs.estimated;
  all.inclusive_error = std::max(all.inclusive_error, static_cast<double>(costs.walk_error * run.scale));
}

}  // namespace

Measurements measure(std::span<const ComparedRun> runs, Profile& names, unsigned jobs) {
  std::vector<PreparedRun> prepared(runs.size());
  parallel_for(runs.size(), jobs, [&](std::size_t run) { prepared[run] = prepare(runs[run], names); });

  Paths paths;
  paths.reserve(prepared.front().profile.stacks.size() + prepared.back().profile.stacks.size() + 1);
  paths.child({}, {});
  std::vector<std::vector<PathCost>> path_costs;
  ProfileBuilder builder(names);
  const std::size_t matched = names.functions.size();
  for (std::size_t run = 0; run < runs.size(); ++run) {
    path_costs.push_back(add_paths(runs[run], prepared[run].profile, matched, paths, builder));
    prepared[run].profile = {};
  }
  const std::size_t functions = names.functions.size();
  for (std::size_t added = matched; added < functions; ++added) names.locations.add({FunctionId(added)});

  Measurements all{std::move(paths), std::move(path_costs), {runs, functions}, {runs, functions}, {runs, 1}};
  const auto has_calls = [](const PreparedRun& run) { return run.from_arcs && run.from_arcs->has_calls; };
  if (std::ranges::all_of(prepared, has_calls)) all.calls.resize(functions);
  IdVector<CallNodeId, std::uint8_t> outermost;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const PathCost& path : all.path_costs[run]) {
      all.self.add(all.paths.label(path.node).index(), run, path.cost, path.squares);
      all.total.add(0, run, path.cost, path.squares);
    }
    const Profile& original = *runs[run].profile;
    all.paths_estimated = all.paths_estimated || !original.has_stacks || original.stacks_are_estimated;
    all.inclusive_estimated = all.inclusive_estimated || original.stacks_are_estimated;
    if (original.has_stacks) {
      if (outermost.empty()) outermost = outermost_nodes(all.paths, functions);
      add_inclusive_from_paths(all, run, outermost);
    } else if (prepared[run].from_arcs) {
      add_inclusive_from_arcs(all, run, runs[run], *prepared[run].from_arcs);
    }
    if (all.calls.empty()) continue;
    const FunctionCosts& costs = *prepared[run].from_arcs;
    for (const FunctionId function : costs.of.ids()) {
      add_calls(all.calls[function], runs[run].side, costs.of[function].calls);
    }
  }
  return all;
}

}  // namespace proflens
