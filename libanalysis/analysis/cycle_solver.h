// cycle_solver.h: how much of the cost that enters a cycle passes through each member, and where it leaves.
#pragma once

#include <cstdint>

#include "support/grouping.h"
#include "support/id.h"

namespace proflens {

using MemberId = Id<struct MemberTag>;

// The caller chain within one strongly connected component.
struct CycleChain {
  struct Step {
    MemberId caller;
    double probability = 0;
  };
  // What is left of a member's probability leaves the cycle.
  Grouping<MemberId, Step> steps;
  IdVector<MemberId, double> exit_probability;
  // Each member's self cost, with that of its calls out of the cycle.
  IdVector<MemberId, double> source;
};

struct CycleSolution {
  // The cost that ever passes through each member, and the same counted at every visit.
  IdVector<MemberId, double> passing;
  IdVector<MemberId, double> visiting;
  // The largest standard error of `passing`.
  double error = 0;
};

// Takes time cubic in the number of members.
[[nodiscard]] CycleSolution solve_exactly(const CycleChain& chain);
// Takes about `steps` steps, and gives the same answer every time.
[[nodiscard]] CycleSolution solve_by_walks(const CycleChain& chain, std::uint64_t steps);

}  // namespace proflens
