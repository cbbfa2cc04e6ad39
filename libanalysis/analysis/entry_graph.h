// entry_graph.h: a call graph for all events in which the calls into a function add up to its inclusive cost.
#pragma once

#include "model/profile.h"

namespace proflens {

struct EntryGraph {
  struct Call {
    // None if the callee is an outermost frame.
    LocationId site;
    FunctionId callee;
    // The callee was already on the stack. These calls are left out of its inclusive cost, and among them too a
    // sample counts once.
    bool reenters = false;
    std::uint64_t count = 0;
  };

  // No location or call is listed twice. Each has the row of the same index.
  std::vector<LocationId> self_locations;
  CostMatrix self_costs;
  std::vector<Call> calls;
  CostMatrix call_costs;
  bool has_real_counts = false;
  bool estimated = false;
};

[[nodiscard]] EntryGraph build_entry_graph(const Profile& profile);

// Each call with all the cost below it, however often it is in a stack, as Valgrind records it. None is marked as
// re-entering, and outermost frames have no call.
[[nodiscard]] EntryGraph build_plain_graph(const Profile& profile);

}  // namespace proflens
