// children_by_cost.h: the children of each node of a call tree, the costliest first.
#pragma once

#include <algorithm>

#include "analysis/call_tree.h"

namespace proflens {

// A Node has a `parent`, which is none for the root. Equal costs keep the order of their ids.
template <class Node, class CostOf>
[[nodiscard]] Grouping<CallNodeId, CallNodeId> children_by_cost(const IdVector<CallNodeId, Node>& nodes,
                                                                CostOf cost_of) {
  Grouping<CallNodeId, CallNodeId> children(nodes.size(), [&](auto add) {
    for (const CallNodeId id : nodes.ids()) {
      if (nodes[id].parent) add(nodes[id].parent, id);
    }
  });
  for (const CallNodeId id : nodes.ids()) {
    if (children[id].size() < 2) continue;
    std::ranges::sort(children[id], {}, [&](CallNodeId child) { return std::pair(-cost_of(nodes[child]), child); });
  }
  return children;
}

}  // namespace proflens
