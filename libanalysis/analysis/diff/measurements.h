// measurements.h: the cost of every function and call path in every run of a comparison.
#pragma once

#include "analysis/diff/cost_series.h"

namespace proflens {

struct PathCost {
  CallNodeId node;
  Cost cost = 0;
  double squares = 0;
};

struct Measurements {
  // The paths of all runs below one root, which has no function.
  PrefixTree<CallNodeId, FunctionId> paths;
  // For each run, the self costs of its paths.
  std::vector<std::vector<PathCost>> path_costs;
  // A row for each function.
  SeriesTable self;
  SeriesTable inclusive;
  // One row.
  SeriesTable total;
  // For each function, the sums over the runs; empty unless every run counts calls.
  IdVector<FunctionId, CallCounts> calls;
  bool inclusive_estimated = false;
  bool paths_estimated = false;
  // The largest standard error of an estimated inclusive cost.
  double inclusive_error = 0;
};

// `names` is what match_functions() returned. Expanding arcs may add pseudo-functions to it.
[[nodiscard]] Measurements measure(std::span<const ComparedRun> runs, Profile& names, unsigned jobs);

}  // namespace proflens
