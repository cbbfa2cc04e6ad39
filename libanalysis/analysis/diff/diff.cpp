#include "analysis/diff/diff.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/diff/diff_findings.h"
#include "analysis/diff/diff_tree.h"
#include "analysis/diff/function_matching.h"
#include "analysis/diff/inlining.h"

namespace proflens {
namespace {

void describe_sides(std::span<const ComparedRun> runs, Diff& diff) {
  for (const ComparedRun& run : runs) {
    DiffSide& side = run.side == before_side ? diff.before : diff.after;
    if (side.sources.empty()) side.event = run.event().name;
    side.sources.push_back(run.profile->description.source);
    side.function_ids.push_back(run.function_ids);
    side.metrics.push_back(run.metric);
  }
}

void judge_functions(std::span<const ComparedRun> runs, const Measurements& all, Verdicts verdicts, Diff& diff) {
  IdVector<FunctionId, Sides> sides(diff.profile.functions.size());
  for (const ComparedRun& run : runs) {
    for (const FunctionId function : run.function_ids) {
      if (function) sides[function].add(run.side);
    }
  }
  diff.functions.resize(sides.size());
  for (const FunctionId id : sides.ids()) {
    FunctionChange& function = diff.functions[id];
    function = {all.self[id.index()].change(), all.inclusive[id.index()].change()};
    function.presence = sides[id].presence();
    if (diff.has_calls) function.calls = mean_calls(all.calls[id], diff);
    verdicts.add(function.self, all.self[id.index()]);
    verdicts.add(function.inclusive, all.inclusive[id.index()], all.inclusive_error);
  }
  verdicts.decide();
}

// A run without callers has only roots, so every inclusive cost and path would seem to have changed.
void withhold_inclusive_verdicts(Diff& diff) {
  for (FunctionChange& function : diff.functions) function.inclusive.verdict = Verdict::noise;
  for (DiffNode& node : diff.tree.nodes) {
    if (node.parent) node.self.verdict = node.inclusive.verdict = Verdict::noise;
  }
  diff.explaining_paths.clear();
}

std::vector<FunctionId> rank(const Diff& diff) {
  struct Key {
    int tier;
    Cost size;
    Cost inclusive_size;
    FunctionId function;
  };
  std::vector<Key> keys;
  for (const FunctionId id : diff.functions.ids()) {
    const auto& [self, inclusive, calls, presence, inlining_changed] = diff.functions[id];
    const Cost own = std::abs(inlining_changed ? self.low / 2 + self.high / 2 : self.difference());
    const Cost with_callees = std::abs(inclusive.difference());
    keys.push_back(self.verdict != Verdict::noise        ? Key{0, own, with_callees, id}
                   : inclusive.verdict != Verdict::noise ? Key{1, with_callees, own, id}
                                                         : Key{2, own, with_callees, id});
  }
  const auto order_of = [](const Key& key) {
    return std::tuple(key.tier, -key.size, -key.inclusive_size, key.function);
  };
  std::ranges::sort(keys, {}, order_of);
  std::vector<FunctionId> ranking;
  std::ranges::transform(keys, std::back_inserter(ranking), &Key::function);
  return ranking;
}

double least_change_of(const Change& total, double share) {
  return share * static_cast<double>(std::max(std::abs(total.before), std::abs(total.after)));
}

}  // namespace

Diff compare_profiles(const Runs& before, const Runs& after, const DiffOptions& options) {
  std::vector<ComparedRun> runs = choose_events(before, after, options);
  const Metric metric = common_metric(runs, options.normalize);
  set_scales(runs, metric, options.normalize);

  Diff diff{.profile = match_functions(runs, options.jobs), .normalized = options.normalize, .exact = metric.exact};
  diff.least_change = options.least_change;
  diff.profile.metrics.add(metric);
  describe_sides(runs, diff);
  const Measurements all = measure(runs, diff.profile, options.jobs);
  diff.inclusive_estimated = all.inclusive_estimated;
  diff.has_calls = !all.calls.empty();
  diff.total = all.total[0].change();
  diff.profile.metrics.front().total = diff.total.after;

  // Each of these gets its own copy, and so its own family of tests.
  const NoiseModel model(runs, all.self, options.normalize);
  const Verdicts no_tests(model, least_change_of(diff.total, diff.least_change));
  Verdicts of_total = no_tests;
  of_total.add_alone(diff.total, all.total[0]);
  of_total.decide();
  judge_functions(runs, all, no_tests, diff);
  build_diff_tree(runs, all, diff);
  discount_inlining(runs, all, no_tests, diff);
  judge_paths(runs, all, no_tests, diff);
  if (only_some_have_callers(runs)) withhold_inclusive_verdicts(diff);

  diff.ranking = rank(diff);
  diff.findings = findings_of_comparison(runs, diff, model.common_noise());
  return diff;
}

std::vector<DiffEdge> compare_call_graphs(const Runs& before, const Runs& after, const Diff& diff) {
  std::vector<ComparedRun> runs;
  for (const Side side : {before_side, after_side}) {
    const DiffSide& known = side == before_side ? diff.before : diff.after;
    for (std::size_t run = 0; run < known.sources.size(); ++run) {
      runs.push_back({.profile = (side == before_side ? before : after).at(run),
                      .side = side,
                      .metric = known.metrics[run],
                      .function_ids = known.function_ids[run]});
    }
  }
  set_scales(runs, diff.metric(), diff.normalized);

  std::vector<DiffEdge> edges;
  std::vector<Sides> sides;
  SeriesTable self_costs(runs, diff.functions.size());
  SeriesTable edge_costs(runs, 0);
  absl::flat_hash_map<std::pair<FunctionId, FunctionId>, std::size_t> rows;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto add = [&](SeriesTable& table, std::size_t row, Cost unscaled) {
      const Cost cost = CostScaler(runs[run].scale)(unscaled);
      table.add(row, run, cost, std::abs(static_cast<double>(cost)) * runs[run].sample_cost);
    };
    const CallGraph graph = build_call_graph(under_common_ids(runs[run], diff.profile, true), MetricId(0));
    for (const FunctionId function : diff.functions.ids())
      add(self_costs, function.index(), graph.functions.of[function].self);
    for (const CallEdge& edge : graph.edges) {
      const auto [entry, added] = rows.try_emplace({edge.caller, edge.callee}, edges.size());
      if (added) {
        edges.push_back({edge.caller, edge.callee});
        sides.emplace_back();
        edge_costs.add_row();
      }
      add(edge_costs, entry->second, edge.cost);
      sides[entry->second].add(runs[run].side);
      if (diff.has_calls) add_calls(edges[entry->second].calls, runs[run].side, edge.calls);
    }
  }

  const NoiseModel model(runs, self_costs, diff.normalized);
  Verdicts verdicts(model, least_change_of(diff.total, diff.least_change));
  for (std::size_t row = 0; row < edges.size(); ++row) {
    edges[row].cost = edge_costs[row].change();
    edges[row].calls = mean_calls(edges[row].calls, diff);
    edges[row].presence = sides[row].presence();
    verdicts.add(edges[row].cost, edge_costs[row]);
  }
  verdicts.decide(has_real_change(diff) && !only_some_have_callers(runs));
  for (DiffEdge& edge : edges) {
    const FunctionChange& callee = diff.functions[edge.callee];
    const bool displaced = callee.inlining_changed || diff.functions[edge.caller].inlining_changed;
    if (displaced && edge.cost.verdict != callee.inclusive.verdict) edge.cost.verdict = Verdict::noise;
  }
  std::ranges::stable_sort(edges, std::greater(),
                           [](const DiffEdge& edge) { return std::max(edge.cost.before, edge.cost.after); });
  return edges;
}

bool has_real_change(const Diff& diff) {
  return diff.total.verdict != Verdict::noise ||
         std::any_of(diff.functions.begin(), diff.functions.end(), [](auto& function) { return function.is_real(); });
}

bool is_worse_by_more_than(const Diff& diff, double percent) {
  return diff.total.verdict == Verdict::worse &&
         100.0L * diff.total.difference() > static_cast<long double>(percent) * std::abs(diff.total.before);
}

}  // namespace proflens
