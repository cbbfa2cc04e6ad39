#include "analysis/arc_flow.h"

#include <algorithm>
#include <cmath>

#include "analysis/cycle_solver.h"

namespace proflens {
namespace {

// Cycles are solved exactly up to this size, while the sum of their sizes cubed stays within the budget.
constexpr std::size_t largest_exact_cycle = 400;
constexpr double exact_budget = 1e8;
// Shared among the other cycles, by size.
constexpr std::uint64_t least_walk_steps = 600'000;
constexpr std::uint64_t walk_steps_per_function = 20;

double cubed(std::size_t size) { return std::pow(static_cast<double>(size), 3); }

class FlowTracer {
 public:
  FlowTracer(const Profile& profile, MetricId metric)
      : chain_(profile, metric), source_(chain_.self.size()), member_of_(source_.size()), known_(source_.size()) {
    flow_ = {chain_.self, chain_.self, IdVector<ArcId, Cost>(profile.graph.arcs.size()),
             IdVector<FunctionId, Cost>(source_.size())};
    flow_.estimated = profile.graph.costs_are_estimated || (!chain_.has_costs && !profile.graph.arcs.empty());
    for (const FunctionId function : source_.ids()) {
      source_[function] = chain_.self[function];
      (source_[function] < 0 ? lowest_ : highest_) += source_[function];
    }
    for (std::size_t row = 0; row < profile.graph.known_functions.size(); ++row) {
      known_[profile.graph.known_functions[row]] = profile.graph.known_inclusive.at(row, metric);
    }
    plan_solvers();
  }

  ArcFlow run() && {
    for (const ComponentId component : chain_.components.callees_first()) {
      const auto members = chain_.components.members[component];
      if (members.size() == 1) {
        trace_function(members.front());
      } else {
        trace_cycle(members);
      }
    }
    return std::move(flow_);
  }

 private:
  void plan_solvers() {
    std::vector<std::size_t> sizes;
    for (const ComponentId component : chain_.components.callees_first()) {
      if (const std::size_t size = chain_.components.members[component].size(); size > 1) sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    double work = 0;
    for (const std::size_t size : sizes) {
      work += cubed(size);
      if (size <= 32 || (size <= largest_exact_cycle && work <= exact_budget)) {
        exact_up_to_ = size;
      } else {
        walked_members_ += size;
      }
    }
  }

  // A leaf-first order makes each source complete before it is used. Whole numbers keep the total exact.
  void trace_function(FunctionId function) {
    const Cost source = source_[function];
    set_inclusive(function, source);
    const auto steps = chain_.steps[function];
    const double called_with = chain_.weighed_by_cost[function] ? chain_.throughput[function] : 0;
    // Costs in the file that contradict each other by more than a trifle are rescaled, so no longer measured.
    if (chain_.has_costs && !known_[function] && steps.front().caller &&
        std::abs(called_with - static_cast<double>(source)) > 1 + 1e-3 * static_cast<double>(highest_)) {
      flow_.estimated = true;
    }
    Apportioner passed(source, 1);
    Apportioner entered(flow_.inclusive[function], 1);
    for (const CallerStep& step : steps) {
      const bool last = &step == &steps.back();
      pass_up(step, last ? passed.rest() : passed.next(step.probability));
      entry(function, step) = last ? entered.rest() : entered.next(step.probability);
    }
  }

  void trace_cycle(std::span<const FunctionId> members) {
    const CycleChain cycle = chain_within(members);
    const bool exact = members.size() <= exact_up_to_;
    const std::uint64_t all_steps = std::max(least_walk_steps, walk_steps_per_function * source_.size());
    const CycleSolution solution =
        exact ? solve_exactly(cycle)
              : solve_by_walks(cycle, std::max<std::uint64_t>(1000, all_steps * members.size() / walked_members_));
    Cost cycle_cost = 0;
    for (const FunctionId function : members) cycle_cost += source_[function];

    const IdVector<MemberId, double> exit_weights = weigh_exits(members, cycle, solution);
    Apportioner exits(cycle_cost, std::accumulate(exit_weights.begin(), exit_weights.end(), 0.0));
    for (const MemberId member : cycle.source.ids()) {
      const FunctionId function = members[member.index()];
      double passing = solution.passing[member];
      // With costs the visits are known, and walks need only tell what share of them are first visits.
      if (!exact && chain_.weighed_by_cost[function]) {
        const double visiting = solution.visiting[member];
        passing = visiting > 0 ? passing * (chain_.throughput[function] / visiting) : chain_.throughput[function];
      }
      const Cost leaving = exits.next(exit_weights[member]);
      const Cost at_least = lowest_ < 0 ? lowest_ : std::max(source_[function], leaving);
      set_inclusive(function, round_within(passing, at_least, lowest_ < 0 ? highest_ : cycle_cost));
      share_entries(function, leaving, cycle.exit_probability[member]);
      if (known_[function] || cycle_cost == 0) continue;
      flow_.estimated = true;
      flow_.walk_error = std::max(flow_.walk_error, round_within(solution.error, 0, highest_));
    }
  }

  CycleChain chain_within(std::span<const FunctionId> members) {
    CycleChain cycle;
    for (const FunctionId function : members) {
      member_of_[function] = cycle.source.add(static_cast<double>(source_[function]));
      double leaving = 0;
      for (const CallerStep& step : chain_.steps[function]) leaving += is_inner(function, step) ? 0 : step.probability;
      cycle.exit_probability.add(leaving);
    }
    cycle.steps = {members.size(), [&](auto add) {
                     for (const FunctionId function : members) {
                       for (const CallerStep& step : chain_.steps[function]) {
                         if (is_inner(function, step))
                           add(member_of_[function], CycleChain::Step{member_of_[step.caller], step.probability});
                       }
                     }
                   }};
    return cycle;
  }

  // Arcs with costs say themselves where cost leaves. They also serve where no walk came by an exit.
  IdVector<MemberId, double> weigh_exits(std::span<const FunctionId> members, const CycleChain& cycle,
                                         const CycleSolution& solution) const {
    IdVector<MemberId, double> by_arcs;
    IdVector<MemberId, double> by_visits;
    double visited = 0;
    for (const MemberId member : cycle.source.ids()) {
      by_arcs.add(chain_.throughput[members[member.index()]] * cycle.exit_probability[member]);
      by_visits.add(std::abs(solution.visiting[member]) * cycle.exit_probability[member]);
      visited += by_visits.back();
    }
    return !chain_.has_costs && std::isnormal(visited) ? by_visits : by_arcs;
  }

  // Cost that leaves the cycle here entered here. The rest of the inclusive cost came in through other members.
  void share_entries(FunctionId function, Cost leaving, double exit_probability) {
    const Cost inclusive = flow_.inclusive[function];
    const Cost from_outside = std::clamp(leaving, std::min<Cost>(0, inclusive), std::max<Cost>(0, inclusive));
    Apportioner passed(leaving, exit_probability);
    Apportioner outer(from_outside, exit_probability);
    Apportioner inner(inclusive - from_outside, 1 - exit_probability);
    const CallerStep* last_inner = nullptr;
    for (const CallerStep& step : chain_.steps[function]) {
      if (is_inner(function, step)) {
        entry(function, *(last_inner = &step)) = inner.next(step.probability);
      } else {
        pass_up(step, passed.next(step.probability));
        entry(function, step) = outer.next(step.probability);
      }
    }
    if (last_inner) entry(function, *last_inner) += inner.rest() + outer.rest();
  }

  void set_inclusive(FunctionId function, Cost traced) {
    const Cost at_least = lowest_ < 0 ? lowest_ : flow_.self[function];
    flow_.inclusive[function] = std::clamp(known_[function].value_or(traced), at_least, highest_);
  }
  [[nodiscard]] bool is_inner(FunctionId function, const CallerStep& step) const {
    return step.caller && chain_.components.of[step.caller] == chain_.components.of[function];
  }
  void pass_up(const CallerStep& step, Cost cost) {
    if (step.caller) source_[step.caller] += cost;
  }
  Cost& entry(FunctionId function, const CallerStep& step) {
    return step.arc ? flow_.through_arc[step.arc] : flow_.from_root[function];
  }

  CallerChain chain_;
  // Self cost, and what has come up from callees in other components.
  IdVector<FunctionId, Cost> source_;
  IdVector<FunctionId, MemberId> member_of_;
  IdVector<FunctionId, std::optional<Cost>> known_;
  // The sums of the negative and of the positive self costs, which bound every inclusive cost.
  Cost lowest_ = 0;
  Cost highest_ = 0;
  std::size_t exact_up_to_ = 0;
  std::size_t walked_members_ = 0;
  ArcFlow flow_;
};

}  // namespace

ArcFlow trace_arc_flow(const Profile& profile, MetricId metric) { return FlowTracer(profile, metric).run(); }

}  // namespace proflens
