// cycle_solver_walks.cpp: counts the first visits of seeded random walks.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/cycle_solver.h"
#include "support/random.h"

namespace proflens {
namespace {

// However long walks would be, at least this many are made.
constexpr std::uint64_t fewest_walks = 200;

struct Threshold {
  MemberId caller;
  // The step is taken if a 32-bit random number is below this, and no earlier step was.
  std::uint32_t below = 0;
};

Grouping<MemberId, Threshold> thresholds_of(const CycleChain& chain) {
  return {chain.source.size(), [&](auto add) {
            for (const MemberId member : chain.source.ids()) {
              double sum = 0;
              for (const CycleChain::Step& step : chain.steps[member]) {
                sum += step.probability;
                add(member, Threshold{step.caller, static_cast<std::uint32_t>(std::min(sum, 1.0) * UINT32_MAX)});
              }
            }
          }};
}

}  // namespace

CycleSolution solve_by_walks(const CycleChain& chain, std::uint64_t steps) {
  std::vector<MemberId> starts;
  std::vector<double> cumulative;
  double magnitude = 0;
  for (const MemberId member : chain.source.ids()) {
    if (chain.source[member] == 0) continue;
    starts.push_back(member);
    cumulative.push_back(magnitude += std::abs(chain.source[member]));
  }
  // A member's own cost passes through it for certain, so walks add only what comes from the others.
  CycleSolution solution{chain.source, chain.source};
  if (starts.empty()) return solution;

  struct Tally {
    std::uint32_t last_walk = 0;
    std::int32_t first_visits = 0;
    std::int32_t visits = 0;
  };
  IdVector<MemberId, Tally> tallies(chain.source.size());
  const Grouping<MemberId, Threshold> thresholds = thresholds_of(chain);
  Random random;
  std::uint32_t walks = 0;
  // Starts follow the golden ratio, which spreads any number of them evenly.
  double phase = 0.5;
  for (std::uint64_t taken = 0; taken < steps;) {
    phase += std::numbers::phi - 1;
    if (phase >= 1) phase -= 1;
    MemberId member =
        starts[std::lower_bound(cumulative.begin(), cumulative.end() - 1, phase * magnitude) - cumulative.begin()];
    const int sign = chain.source[member] < 0 ? -1 : 1;
    tallies[member].last_walk = ++walks;
    for (const std::uint64_t limit = ++taken + steps / fewest_walks; taken < limit; ++taken) {
      const auto choices = thresholds[member];
      const auto chosen = std::ranges::upper_bound(choices, random.next32(), {}, &Threshold::below);
      if (chosen == choices.end()) break;
      Tally& tally = tallies[member = chosen->caller];
      tally.visits += sign;
      if (std::exchange(tally.last_walk, walks) != walks) tally.first_visits += sign;
    }
  }

  const double walk_cost = magnitude / walks;
  for (const MemberId member : tallies.ids()) {
    solution.passing[member] += tallies[member].first_visits * walk_cost;
    solution.visiting[member] += tallies[member].visits * walk_cost;
    const double share = std::abs(tallies[member].first_visits) / static_cast<double>(walks);
    solution.error = std::max(solution.error, magnitude * std::sqrt(share * (1 - share) / walks));
  }
  return solution;
}

}  // namespace proflens
