// caller_chain.h: the way from a function to a root as a Markov chain, which picks callers in proportion to the arcs.
#pragma once

#include "analysis/components.h"

namespace proflens {

using ArcId = Id<struct ArcTag>;

struct CallerStep {
  // Both are none where the function was entered from outside the profile.
  FunctionId caller;
  ArcId arc;
  double probability = 0;
};

struct CallerChain {
  CallerChain(const Profile& profile, MetricId metric);

  // Whether the arcs have costs, and not only counts.
  bool has_costs;
  // Whether a function's probabilities come from costs. If no call to it has any of this event, they come from counts.
  IdVector<FunctionId, bool> weighed_by_cost;
  IdVector<FunctionId, Cost> self;
  // The sum of the weights that a function's probabilities came from. If costs, all that flows through it.
  IdVector<FunctionId, double> throughput;
  // The probabilities of a function's steps add up to 1, and every function can reach a root. No step is a self-call.
  Grouping<FunctionId, CallerStep> steps;
  Components components;
};

// Splits a cost into whole parts that add up to it exactly.
class Apportioner {
 public:
  Apportioner(Cost cost, double total_weight) : cost_(cost), total_weight_(total_weight) {}

  Cost next(double weight);
  // What rounding has left; for the last part.
  Cost rest() { return cost_ - std::exchange(given_, cost_); }

 private:
  Cost cost_;
  double total_weight_;
  double weight_so_far_ = 0;
  Cost given_ = 0;
};

// The nearest cost between the two bounds.
[[nodiscard]] Cost round_within(double value, Cost bound, Cost other_bound);

}  // namespace proflens
