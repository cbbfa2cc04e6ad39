// call_tree.h: stacks merged by function, from the roots down.
#pragma once

#include "model/profile.h"
#include "support/grouping.h"

namespace proflens {

using CallNodeId = Id<struct CallNodeTag>;

struct CallNode {
  // None for the root, which stands for the whole profile.
  FunctionId function;
  CallNodeId parent;
  Cost self = 0;
  Cost inclusive = 0;
  // The most doubtful of the merged frames.
  Origin origin = Origin::recorded;
  // Whether all merged frames were inlined.
  bool inlined = false;
};

struct CallTree {
  static constexpr CallNodeId root{0};

  // Parents precede their children.
  IdVector<CallNodeId, CallNode> nodes;
  // By falling inclusive cost.
  Grouping<CallNodeId, CallNodeId> children;
  // The paths were worked out from arcs.
  bool estimated = false;
};

// Expands a profile that has only arcs.
[[nodiscard]] CallTree build_call_tree(const Profile& profile, MetricId metric);

}  // namespace proflens
