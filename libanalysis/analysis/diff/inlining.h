// inlining.h: finds cost that only moved between a caller and a callee, as when a compiler inlines differently.
// Debug information names inlined functions, but callgrind, gprof and stripped binaries show only what was emitted.
#pragma once

#include "analysis/diff/measurements.h"
#include "analysis/diff/verdicts.h"

namespace proflens {

// Marks the functions concerned, and judges them again by their net change. Needs diff.tree and the first verdicts.
void discount_inlining(std::span<const ComparedRun> runs, const Measurements& all, Verdicts verdicts, Diff& diff);

}  // namespace proflens
