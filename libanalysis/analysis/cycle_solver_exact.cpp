// cycle_solver_exact.cpp: inflow(f) / N[f,f], with N the inverse of I - P.
#include <Eigen/LU>

#include "analysis/cycle_solver.h"

namespace proflens {

CycleSolution solve_exactly(const CycleChain& chain) {
  const auto size = static_cast<Eigen::Index>(chain.source.size());
  Eigen::MatrixXd leaving = Eigen::MatrixXd::Identity(size, size);
  for (const MemberId member : chain.source.ids()) {
    // Without a trace of leakage, a cycle run 10^16 times for each entry would be singular in floating point.
    leaving(member.index(), member.index()) += 1e-13;
    for (const CycleChain::Step& step : chain.steps[member])
      leaving(member.index(), step.caller.index()) -= step.probability;
  }
  const Eigen::MatrixXd visits = leaving.partialPivLu().inverse();

  CycleSolution solution;
  for (const MemberId member : chain.source.ids()) {
    double visiting = 0;
    for (const MemberId start : chain.source.ids())
      visiting += chain.source[start] * visits(start.index(), member.index());
    solution.visiting.add(visiting);
    solution.passing.add(visiting / visits(member.index(), member.index()));
  }
  return solution;
}

}  // namespace proflens
