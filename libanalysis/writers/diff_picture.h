// diff_picture.h: writes a comparison as a differential flame graph.
#pragma once

#include "analysis/diff/diff.h"
#include "support/output.h"

namespace proflens {

void write_diff_svg(const Diff& diff, Output& out);

// One offline page, which adds the table of functions and the findings.
void write_diff_html(const Diff& diff, Output& out);

}  // namespace proflens
