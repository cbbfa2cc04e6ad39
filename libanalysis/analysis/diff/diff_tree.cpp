#include "analysis/diff/diff_tree.h"

#include <algorithm>

#include "analysis/children_by_cost.h"

namespace proflens {
namespace {

using Nodes = IdVector<CallNodeId, DiffNode>;

Cost width_of(const DiffNode& node) {
  return std::max(std::abs(node.inclusive.before), std::abs(node.inclusive.after));
}

// Only wide nodes can change by enough to be real, so only they get a cost for each run.
void test_nodes(std::span<const ComparedRun> runs, const Measurements& all, Verdicts& verdicts, Nodes& nodes) {
  std::vector<CallNodeId> wide;
  // The row of the node, or else of its nearest wide ancestor.
  IdVector<CallNodeId, std::uint32_t> rows(nodes.size());
  for (const CallNodeId node : nodes.ids()) {
    const CallNodeId parent = nodes[node].parent;
    if (parent &&
        (wide[rows[parent]] != parent || static_cast<double>(width_of(nodes[node])) < verdicts.least_change())) {
      rows[node] = rows[parent];
    } else {
      rows[node] = wide.size();
      wide.push_back(node);
    }
  }

  SeriesTable self(runs, wide.size());
  SeriesTable inclusive(runs, wide.size());
  IdVector<CallNodeId, Squares> squares(nodes.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const PathCost& path : all.path_costs[run]) {
      squares[path.node][runs[run].side] += path.squares;
      inclusive.add(rows[path.node], run, path.cost, path.squares);
      if (wide[rows[path.node]] == path.node) self.add(rows[path.node], run, path.cost, path.squares);
    }
  }
  for (const CallNodeId node : nodes.ids()) verdicts.add_untested(nodes[node].self, squares[node]);
  for (const CallNodeId node : nodes.ids().reversed()) {
    const CallNodeId parent = nodes[node].parent;
    if (!parent) break;
    for (const Side side : {before_side, after_side}) squares[parent][side] += squares[node][side];
    if (wide[rows[node]] != node) {
      verdicts.add_untested(nodes[node].inclusive, squares[node]);
      continue;
    }
    inclusive.add(rows[parent], inclusive[rows[node]]);
    verdicts.add(nodes[node].self, self[rows[node]]);
    verdicts.add(nodes[node].inclusive, inclusive[rows[node]]);
  }
}

// Where inlining changed, one path vanishes and another appears with no change in cost, and paths from arcs come and go
// with the rounding of small shares. There a node may claim no more than its function does.
void calm_displaced_nodes(Diff& diff) {
  Nodes& nodes = diff.tree.nodes;
  IdVector<CallNodeId, std::uint8_t> displaced(nodes.size());
  for (const CallNodeId id : nodes.ids()) {
    DiffNode& node = nodes[id];
    if (!node.parent) continue;
    const FunctionChange& function = diff.functions[node.function];
    const FunctionId caller = nodes[node.parent].function;
    const bool below_change = displaced[node.parent] || (caller && diff.functions[caller].inlining_changed);
    displaced[id] = node.presence != Presence::both && (below_change || function.inlining_changed) ? 1 : 0;
    if (!displaced[id] && !function.inlining_changed && !diff.tree.estimated) continue;
    if (diff.tree.estimated && node.presence != function.presence && node.presence != nodes[node.parent].presence) {
      node.presence = Presence::both;
    }
    if (node.self.verdict != function.self.verdict) node.self.verdict = Verdict::noise;
    if (node.inclusive.verdict != function.inclusive.verdict) node.inclusive.verdict = Verdict::noise;
  }
}

// Of each function that really changed, the paths that moved the same way and hold a good part of the change.
std::vector<CallNodeId> find_explaining_paths(const Diff& diff) {
  constexpr std::size_t most_paths = 20;
  constexpr double least_part = 0.05;
  const Nodes& nodes = diff.tree.nodes;
  std::vector<CallNodeId> paths;
  for (const CallNodeId id : nodes.ids()) {
    const DiffNode& node = nodes[id];
    if (!node.parent || node.self.difference() == 0) continue;
    const Change& function = diff.functions[node.function].self;
    const bool explains =
        function.verdict != Verdict::noise && function.difference() != 0 &&
        static_cast<double>(node.self.difference()) / static_cast<double>(function.difference()) >= least_part;
    if (explains || node.self.verdict != Verdict::noise) paths.push_back(id);
  }
  std::ranges::stable_sort(paths, std::greater(), [&](CallNodeId id) { return std::abs(nodes[id].self.difference()); });
  paths.resize(std::min(paths.size(), most_paths));
  return paths;
}

}  // namespace

void build_diff_tree(std::span<const ComparedRun> runs, const Measurements& all, Diff& diff) {
  Nodes& nodes = diff.tree.nodes;
  nodes.resize(all.paths.size());
  IdVector<CallNodeId, Sides> sides(nodes.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const Side side = runs[run].side;
    for (const PathCost& path : all.path_costs[run]) {
      (side == before_side ? nodes[path.node].self.before : nodes[path.node].self.after) += path.cost;
      sides[path.node].add(side);
    }
  }
  CostScaler mean_before(1.0L / diff.before.sources.size());
  CostScaler mean_after(1.0L / diff.after.sources.size());
  for (const CallNodeId id : nodes.ids().reversed()) {
    DiffNode& node = nodes[id];
    node.function = all.paths.label(id);
    node.parent = all.paths.parent(id);
    node.inclusive.before += node.self.before = mean_before(node.self.before);
    node.inclusive.after += node.self.after = mean_after(node.self.after);
    if (!node.parent) break;
    node.presence = sides[id].presence();
    sides[node.parent].add(sides[id]);
    nodes[node.parent].inclusive.before += node.inclusive.before;
    nodes[node.parent].inclusive.after += node.inclusive.after;
  }
  diff.tree.estimated = all.paths_estimated;
  diff.tree.children = children_by_cost(nodes, [](const DiffNode& node) { return width_of(node); });
}

void judge_paths(std::span<const ComparedRun> runs, const Measurements& all, Verdicts verdicts, Diff& diff) {
  test_nodes(runs, all, verdicts, diff.tree.nodes);
  verdicts.decide(has_real_change(diff));
  diff.tree.nodes[DiffTree::root].inclusive = diff.total;
  calm_displaced_nodes(diff);
  for (const DiffNode& node : diff.tree.nodes) {
    if (node.presence == Presence::added) diff.added_cost += node.self.after;
    if (node.presence == Presence::removed) diff.removed_cost += node.self.before;
  }
  diff.explaining_paths = find_explaining_paths(diff);
}

}  // namespace proflens
