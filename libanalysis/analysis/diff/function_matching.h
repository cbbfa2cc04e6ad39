// function_matching.h: decides which functions of different runs and builds are the same.
#pragma once

#include <span>

#include "analysis/diff/compared_run.h"

namespace proflens {

// Sets each run's function_ids, and returns the tables that they refer to. A function has the module and file of the
// last run that has it, and location N is somewhere in function N.
[[nodiscard]] Profile match_functions(std::span<ComparedRun> runs, unsigned jobs);

}  // namespace proflens
