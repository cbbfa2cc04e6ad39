// compared_run.h: one run as a comparison sees it: a single event, in a common unit, under common function ids.
#pragma once

#include <span>
#include <vector>

#include "analysis/diff/diff.h"

namespace proflens {

enum Side : std::uint8_t { before_side, after_side };

struct ComparedRun {
  const Profile* profile = nullptr;
  Side side = before_side;
  MetricId metric;
  // Turns the run's costs into the diff's unit.
  long double scale = 1;
  // The mean cost of a sample, in the diff's unit; 0 for exact counts.
  double sample_cost = 0;
  // The input does not count its samples, and its costs are too large or too fine to be counts.
  bool sample_cost_is_guessed = false;
  IdVector<FunctionId, FunctionId> function_ids;

  [[nodiscard]] const Metric& event() const { return profile->metrics[metric]; }
  // Whether the sum of its samples' squared weights tells how noisy a cost is.
  [[nodiscard]] bool counts_samples() const;
};

// Picks each run's event; the runs of `before` come first. Throws an Error if the events cannot be compared.
[[nodiscard]] std::vector<ComparedRun> choose_events(const Runs& before, const Runs& after, const DiffOptions& options);

// The unit of all costs in the diff.
[[nodiscard]] Metric common_metric(std::span<const ComparedRun> runs, bool normalize);

// Sets each run's scale and sample cost. Throws an Error unless any sum over the runs fits in 64 bits.
void set_scales(std::span<ComparedRun> runs, const Metric& common, bool normalize);

// Scales a sequence of costs and carries each rounding error into the next, so that the sum stays right.
class CostScaler {
 public:
  explicit CostScaler(long double scale) : scale_(scale) {}
  Cost operator()(Cost cost);

 private:
  long double scale_;
  Cost given_ = 0;
  Cost returned_ = 0;
};

// The run's event alone, unscaled, with the functions of `names`, whose location N is somewhere in function N. A call
// from a function to its own clone is no call. The function table is copied only if there are arcs or `with_names`.
[[nodiscard]] Profile under_common_ids(const ComparedRun& run, const Profile& names, bool with_names);

}  // namespace proflens
