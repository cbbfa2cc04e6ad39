// flame_svg.h: the <svg> element of a flame graph, for a file of its own or for a page.
#pragma once

#include "drawing/path_table.h"
#include "support/output.h"

namespace proflens {

// The picture stands without its script, as in an <img>. The script redraws it from the whole tree, which is embedded,
// so that zoom and search also reach paths that are too narrow to draw. A page has a heading of its own.
void write_flame_svg(const Presenter& presenter, const PathTable& paths, bool with_heading, Output& out);

}  // namespace proflens
