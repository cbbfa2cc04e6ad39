// html_page.h: the offline page of a profile or of a comparison.
#pragma once

#include "drawing/call_table.h"
#include "drawing/path_table.h"
#include "support/output.h"

namespace proflens {

void write_html_page(const Presenter& presenter, const PathTable& paths, const CallTable& calls, Output& out);

}  // namespace proflens
