#include "analysis/diff/inlining.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace proflens {
namespace {

using MoveId = Id<struct MoveTag>;
using Call = std::pair<FunctionId, FunctionId>;

// A call that only one side makes. On the other, the callee's code may be part of the caller.
struct Move {
  FunctionId caller;
  FunctionId callee;
  Presence presence;
  // The self cost of the callee, and of all below it that the caller does not call on the other side either.
  double cost = 0;
  double inclusive = 0;
  bool accepted = false;
};

struct Moves {
  IdVector<MoveId, Move> list;
  IdVector<CallNodeId, MoveId> of_node;

  [[nodiscard]] const Move* accepted_at(CallNodeId node) const {
    return of_node[node] && list[of_node[node]].accepted ? &list[of_node[node]] : nullptr;
  }
};

Moves find_moves(const DiffTree& tree) {
  absl::flat_hash_map<Call, Sides> calls;
  for (const DiffNode& node : tree.nodes) {
    if (!node.parent) continue;
    Sides& sides = calls[{tree.nodes[node.parent].function, node.function}];
    if (node.presence != Presence::added) sides.add(before_side);
    if (node.presence != Presence::removed) sides.add(after_side);
  }

  Moves moves{.of_node = IdVector<CallNodeId, MoveId>(tree.nodes.size())};
  absl::flat_hash_map<Call, MoveId> index;
  for (const CallNodeId id : tree.nodes.ids()) {
    const DiffNode& node = tree.nodes[id];
    if (node.presence == Presence::both || node.parent == DiffTree::root) continue;
    MoveId move = moves.of_node[node.parent];
    const Call call{move ? moves.list[move].caller : tree.nodes[node.parent].function, node.function};
    const auto made = calls.find(call);
    if (made != calls.end() && made->second.has(node.presence == Presence::added ? before_side : after_side)) continue;
    if (!move) {
      const auto [entry, added] = index.try_emplace(call, moves.list.size());
      if (added) moves.list.add({call.first, call.second, node.presence});
      move = entry->second;
      moves.list[move].inclusive += static_cast<double>(node.inclusive.before + node.inclusive.after);
    }
    moves.of_node[id] = move;
    moves.list[move].cost += static_cast<double>(node.self.before + node.self.after);
  }
  return moves;
}

// Accepts the moves that account for most of the opposite change in their caller's self cost.
bool accept_moves(Moves& moves, const Diff& diff, double least_cost) {
  std::vector<Move*> large;
  bool any = false;
  for (Move& move : moves.list) {
    if (move.inclusive <= 0 || move.inclusive < least_cost) continue;
    // A wrapper has hardly any cost to move: what it calls just gains or loses a frame.
    const Verdict verdict = diff.functions[move.callee].inclusive.verdict;
    move.accepted = move.cost < move.inclusive / 10 && verdict != Verdict::noise &&
                    verdict != diff.functions[move.caller].inclusive.verdict;
    any = any || move.accepted;
    if (!move.accepted && move.cost > 0 && move.cost >= least_cost) large.push_back(&move);
  }
  std::ranges::stable_sort(large, {}, [](const Move* move) { return std::pair(move->caller, -move->cost); });

  for (auto first = large.begin(); first != large.end();) {
    const FunctionId caller = (*first)->caller;
    const auto last = std::find_if(first, large.end(), [&](const Move* move) { return move->caller != caller; });
    const auto difference = static_cast<double>(diff.functions[caller].self.difference());
    double unexplained = std::abs(difference);
    std::vector<Move*> chosen;
    for (Move* move : std::span(first, last)) {
      if ((move->presence == Presence::removed) != (difference > 0) || move->cost / 2 >= unexplained) continue;
      unexplained -= move->cost;
      chosen.push_back(move);
    }
    first = last;
    if (unexplained > std::abs(difference) / 2) continue;
    for (Move* move : chosen) any = move->accepted = true;
  }
  return any;
}

bool agrees(Verdict verdict, const Change& change) {
  return verdict == Verdict::worse ? change.difference() > 0 : change.difference() < 0;
}

void take_judgement(Change& change, const Change& net) {
  change.low = net.low;
  change.high = net.high;
  change.verdict = net.verdict;
}

}  // namespace

void discount_inlining(std::span<const ComparedRun> runs, const Measurements& all, Verdicts verdicts, Diff& diff) {
  if (!has_real_change(diff)) return;
  // A call with a few samples on one side and none on the other is most likely made on both.
  const double sample_cost = std::ranges::max(runs, {}, &ComparedRun::sample_cost).sample_cost;
  const auto most_runs = static_cast<double>(std::max(diff.before.sources.size(), diff.after.sources.size()));
  Moves moves = find_moves(diff.tree);
  const double least_cost = std::max(verdicts.least_change() / 2, 8 * sample_cost / most_runs);
  if (!accept_moves(moves, diff, least_cost)) return;

  SeriesTable net_costs = all.self;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const PathCost& path : all.path_costs[run]) {
      if (const Move* move = moves.accepted_at(path.node)) {
        net_costs.add(all.paths.label(path.node).index(), run, -path.cost, -path.squares);
        net_costs.add(move->caller.index(), run, path.cost, path.squares);
      }
    }
  }
  // How much of each callee's change in inclusive cost is in calls that moved.
  IdVector<FunctionId, double> moved_inclusive(diff.functions.size());
  for (const CallNodeId id : diff.tree.nodes.ids()) {
    const Move* move = moves.accepted_at(id);
    const DiffNode& node = diff.tree.nodes[id];
    if (!move) continue;
    moved_inclusive[node.function] += static_cast<double>(node.inclusive.difference());
    diff.functions[move->caller].inlining_changed = true;
  }

  IdVector<FunctionId, Change> net(diff.functions.size());
  for (const FunctionId function : net.ids()) {
    net[function] = net_costs[function.index()].change();
    verdicts.add(net[function], net_costs[function.index()]);
  }
  verdicts.decide();
  for (const FunctionId id : net.ids()) {
    FunctionChange& function = diff.functions[id];
    const bool moved =
        std::abs(moved_inclusive[id]) > least_cost &&
        std::abs(moved_inclusive[id]) >= std::abs(static_cast<double>(function.inclusive.difference())) / 2;
    function.inlining_changed = function.inlining_changed || moved;
    if (function.inlining_changed) take_judgement(function.self, net[id]);
    if (moved) take_judgement(function.inclusive, net[id]);
  }

  // A real net change is reported on whichever of the two moved that way.
  for (const Move& move : moves.list) {
    Change& caller = diff.functions[move.caller].self;
    FunctionChange& callee = diff.functions[move.callee];
    if (!move.accepted || caller.verdict == Verdict::noise || agrees(caller.verdict, caller) ||
        !agrees(caller.verdict, callee.self)) {
      continue;
    }
    take_judgement(callee.self, caller);
    take_judgement(callee.inclusive, caller);
    caller.verdict = Verdict::noise;
  }
}

}  // namespace proflens
