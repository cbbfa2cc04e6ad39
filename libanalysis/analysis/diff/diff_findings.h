// diff_findings.h: what undermines a comparison.
#pragma once

#include "analysis/diff/compared_run.h"

namespace proflens {

// Whether some runs recorded their callers and others did not, so that only self costs can be compared.
[[nodiscard]] bool only_some_have_callers(std::span<const ComparedRun> runs);

// `diff` is complete but for its findings. `common_noise` is NoiseModel::common_noise().
[[nodiscard]] std::vector<Finding> findings_of_comparison(std::span<const ComparedRun> runs, const Diff& diff,
                                                          double common_noise);

}  // namespace proflens
