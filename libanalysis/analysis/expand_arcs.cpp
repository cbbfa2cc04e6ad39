#include "analysis/expand_arcs.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/caller_chain.h"
#include "model/profile_builder.h"
#include "support/random.h"

namespace proflens {
namespace {

// Cost is split no finer than this part of the total, and depth is cut so that the frames fit the budget.
constexpr Cost finest_parts = 10'000;
// Nor is it split into less than this part of a sample.
constexpr std::uint64_t parts_of_a_sample = 4;
constexpr std::size_t frame_budget = 500'000;

// For each function, its first step on a shortest way to a root.
IdVector<FunctionId, const CallerStep*> shortest_ways_out(const CallerChain& chain) {
  IdVector<FunctionId, const CallerStep*> way_out(chain.self.size());
  std::vector<FunctionId> reached;
  using Call = std::pair<FunctionId, const CallerStep*>;
  const Grouping<FunctionId, Call> calls(way_out.size(), [&](auto add) {
    for (const FunctionId function : way_out.ids()) {
      for (const CallerStep& step : chain.steps[function]) {
        if (step.caller) {
          add(step.caller, Call(function, &step));
        } else if (!std::exchange(way_out[function], &step)) {
          reached.push_back(function);
        }
      }
    }
  });
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const auto& [callee, step] : calls[reached[next]]) {
      if (way_out[callee]) continue;
      way_out[callee] = step;
      reached.push_back(callee);
    }
  }
  return way_out;
}

class Expander {
 public:
  struct Caller {
    // None if the function is a root.
    StackId stack;
    Cost cost;
  };

  Expander(ProfileBuilder& builder, MetricId metric)
      : builder_(builder),
        profile_(builder.profile()),
        chain_(profile_, metric),
        way_out_(shortest_ways_out(chain_)),
        on_path_(chain_.self.size()) {
    Cost magnitude = 0;
    const std::uint64_t samples =
        std::clamp<std::uint64_t>(profile_.metrics[metric].samples.value_or(finest_parts), 250, finest_parts);
    const std::size_t parts = std::min<std::uint64_t>(finest_parts, samples * parts_of_a_sample);
    std::size_t leaves = parts;
    for (const Cost self : chain_.self) {
      magnitude += std::abs(self);
      leaves += self != 0 ? 1 : 0;
    }
    quantum_ = std::max<double>(1, static_cast<double>(magnitude) / static_cast<double>(parts));
    deepest_ = std::max<std::size_t>(48, frame_budget / leaves);
  }

  // The stacks that `function` is called from, with `cost` shared among them.
  const std::vector<Caller>& callers_of(FunctionId function, Cost cost) {
    callers_.clear();
    ++on_path_[function];
    split(function, cost);
    while (!pending_.empty()) {
      const Branch branch = pending_.back();
      pending_.pop_back();
      shorten_path(branch.depth);
      if (!branch.step->caller || path_.size() == deepest_) {
        callers_.push_back({intern_path(static_cast<bool>(branch.step->caller)), branch.cost});
        continue;
      }
      path_.push_back(branch.step);
      ++on_path_[branch.step->caller];
      split(branch.step->caller, branch.cost);
    }
    shorten_path(0);
    --on_path_[function];
    return callers_;
  }

 private:
  struct Branch {
    const CallerStep* step;
    std::size_t depth;
    Cost cost;
  };

  // Counts say nothing of how deep recursion goes, so they give no repeats. Costs do.
  [[nodiscard]] bool may_take(const CallerStep& step) const {
    return !step.caller || on_path_[step.caller] < (chain_.has_costs ? 8 : 1);
  }

  // Large shares are exact. Small ones are pooled, and the pool is dealt out at random in pieces of a quantum.
  void split(FunctionId function, Cost cost) {
    const auto steps = chain_.steps[function];
    double open = 0;
    for (const CallerStep& step : steps) open += may_take(step) ? step.probability : 0;
    if (open == 0 || path_.size() >= deepest_ * 2 / 3) {
      pending_.push_back({way_out_[function], path_.size(), cost});
      return;
    }
    const double smallest = open * quantum_ / static_cast<double>(std::abs(cost));
    double pool = 0;
    for (const CallerStep& step : steps) pool += may_take(step) && step.probability < smallest ? step.probability : 0;
    const double pieces = pool == open ? std::max(1.0, std::round(pool / smallest)) : std::round(pool / smallest);

    Apportioner parts(cost, pieces > 0 ? open : open - pool);
    double position = random_.fraction();
    const std::size_t first_branch = pending_.size();
    for (const CallerStep& step : steps) {
      if (!may_take(step)) continue;
      double weight = step.probability;
      if (weight < smallest) {
        const double before = std::floor(std::exchange(position, position + pieces * weight / pool));
        weight = pieces > 0 ? (std::floor(position) - before) * pool / pieces : 0;
      }
      if (const Cost part = weight > 0 ? parts.next(weight) : 0) pending_.push_back({&step, path_.size(), part});
    }
    if (pending_.size() == first_branch) pending_.push_back({way_out_[function], path_.size(), 0});
    pending_.back().cost += parts.rest();
  }

  void shorten_path(std::size_t depth) {
    for (; path_.size() > depth; path_.pop_back()) --on_path_[path_.back()->caller];
  }

  StackId intern_path(bool cut) {
    StackId stack;
    if (cut) stack = profile_.stacks.child({}, Frame(builder_.location(builder_.function(pseudo::truncated))));
    for (const CallerStep* step : std::views::reverse(path_)) {
      stack = profile_.stacks.child(stack, Frame(profile_.graph.arcs[step->arc.index()].site));
    }
    return stack;
  }

  ProfileBuilder& builder_;
  Profile& profile_;
  CallerChain chain_;
  IdVector<FunctionId, const CallerStep*> way_out_;
  IdVector<FunctionId, std::uint32_t> on_path_;
  double quantum_;
  std::size_t deepest_;
  Random random_;
  // From the leaf's caller outwards.
  std::vector<const CallerStep*> path_;
  std::vector<Branch> pending_;
  std::vector<Caller> callers_;
};

// Pours the costs of a function's lines into its callers' shares, one after another, so that both keep their sums.
void add_samples(Profile& profile, MetricId metric, std::span<const std::uint32_t> rows, Cost sign,
                 Expander& expander) {
  const auto cost_of = [&](std::uint32_t row) {
    return std::max<Cost>(0, sign * profile.graph.self_costs.at(row, metric));
  };
  Cost sum = 0;
  for (const std::uint32_t row : rows) sum += cost_of(row);
  if (sum == 0) return;
  const FunctionId function = profile.locations[profile.graph.self_locations[rows.front()]].function;
  auto row = rows.begin();
  Cost left_in_row = cost_of(*row);
  for (auto [caller, cost] : expander.callers_of(function, sum)) {
    while (cost > 0) {
      while (left_in_row == 0) left_in_row = cost_of(*++row);
      const Cost poured = std::min(cost, left_in_row);
      const StackId stack = profile.stacks.child(caller, Frame(profile.graph.self_locations[*row]));
      profile.samples.push_back({.weight = sign * poured, .stack = stack, .metric = metric});
      cost -= poured;
      left_in_row -= poured;
    }
  }
}

void share_sample_count(std::span<Sample> samples, const Metric& metric) {
  if (!metric.samples || samples.empty()) return;
  Apportioner counts(static_cast<Cost>(*metric.samples), static_cast<double>(metric.total));
  for (Sample& sample : samples) sample.count = counts.next(static_cast<double>(sample.weight));
  samples.back().count += counts.rest();
}

}  // namespace

Profile expand_arcs(Profile profile) {
  if (profile.has_stacks) return profile;
  ArcGraph& graph = profile.graph;
  const IdRange<FunctionId> functions = profile.functions.ids();
  const Grouping<FunctionId, std::uint32_t> rows_of(profile.functions.size(), [&](auto add) {
    for (std::uint32_t row = 0; row < graph.self_locations.size(); ++row)
      add(profile.locations[graph.self_locations[row]].function, row);
  });
  {
    ProfileBuilder builder(profile);
    for (const MetricId metric : profile.metrics.ids()) {
      const std::size_t first = profile.samples.size();
      Expander expander(builder, metric);
      for (const FunctionId function : functions) {
        for (const Cost sign : {1, -1}) add_samples(profile, metric, rows_of[function], sign, expander);
      }
      share_sample_count(std::span(profile.samples).subspan(first), profile.metrics[metric]);
    }
  }
  profile.has_stacks = true;
  profile.stacks_are_estimated = !graph.arcs.empty();
  graph = graph.has_call_counts ? ArcGraph{.arcs = std::move(graph.arcs), .has_call_counts = true} : ArcGraph{};
  return profile;
}

}  // namespace proflens
