#include "analysis/call_tree.h"

#include <algorithm>

#include "analysis/children_by_cost.h"
#include "analysis/expand_arcs.h"
#include "analysis/selection.h"
#include "analysis/used_stacks.h"

namespace proflens {
namespace {

// Frames of functions past the first `functions` are left out.
CallTree tree_of_stacks(const Profile& profile, MetricId metric, std::size_t functions) {
  const StackTable& stacks = profile.stacks;
  // First only a mark on the stacks in use, then the node of each.
  IdVector<StackId, CallNodeId> node_of = mark_used_stacks(profile, metric, CallTree::root);

  CallTree tree{.estimated = profile.stacks_are_estimated};
  PrefixTree<CallNodeId, FunctionId> paths;
  paths.child({}, {});
  tree.nodes.add({});
  for (const StackId stack : stacks.ids()) {
    if (!node_of[stack]) continue;
    if (profile.function_of(stack).index() >= functions) continue;
    const Frame frame = stacks.label(stack);
    const CallNodeId parent = stacks.parent(stack) ? node_of[stacks.parent(stack)] : CallTree::root;
    const CallNodeId id = node_of[stack] = paths.child(parent, profile.function_of(stack));
    if (!tree.nodes.contains(id)) tree.nodes.add({.function = paths.label(id), .parent = parent, .inlined = true});
    CallNode& node = tree.nodes[id];
    node.origin = std::max(node.origin, frame.origin());
    node.inlined = node.inlined && frame.inlined();
  }

  for (const Sample& sample : profile.samples) {
    if (sample.metric == metric) tree.nodes[node_of[sample.stack]].self += sample.weight;
  }
  for (const CallNodeId id : tree.nodes.ids().reversed()) {
    CallNode& node = tree.nodes[id];
    node.inclusive += node.self;
    if (node.parent) tree.nodes[node.parent].inclusive += node.inclusive;
  }
  tree.children = children_by_cost(tree.nodes, [](const CallNode& node) { return node.inclusive; });
  return tree;
}

}  // namespace

CallTree build_call_tree(const Profile& profile, MetricId metric) {
  if (profile.has_stacks) return tree_of_stacks(profile, metric, profile.functions.size());
  // The expansion may add [truncated], which the caller's profile could not name.
  return tree_of_stacks(expand_arcs(only_metric(profile, metric)), MetricId(0), profile.functions.size());
}

}  // namespace proflens
