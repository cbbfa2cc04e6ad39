// diff_tree.h: the merged call tree of a comparison, and the paths that explain its changes.
#pragma once

#include "analysis/diff/measurements.h"
#include "analysis/diff/verdicts.h"

namespace proflens {

// Sets diff.tree, without verdicts.
void build_diff_tree(std::span<const ComparedRun> runs, const Measurements& all, Diff& diff);

// Sets the nodes' verdicts, the explaining paths and the added and removed cost. The functions have been judged.
void judge_paths(std::span<const ComparedRun> runs, const Measurements& all, Verdicts verdicts, Diff& diff);

}  // namespace proflens
