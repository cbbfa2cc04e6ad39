// arc_flow.h: inclusive costs from arcs alone, also inside cycles.
#pragma once

#include "analysis/caller_chain.h"

namespace proflens {

struct ArcFlow {
  IdVector<FunctionId, Cost> self;
  IdVector<FunctionId, Cost> inclusive;
  // The part of the callee's inclusive cost that it was first entered with through this arc, or from no caller.
  // For each function these add up to exactly its inclusive cost.
  IdVector<ArcId, Cost> through_arc;
  IdVector<FunctionId, Cost> from_root;
  bool estimated = false;
  Cost walk_error = 0;
};

[[nodiscard]] ArcFlow trace_arc_flow(const Profile& profile, MetricId metric);

}  // namespace proflens
