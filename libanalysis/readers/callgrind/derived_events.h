// derived_events.h: the events that a callgrind file defines by a formula.
#pragma once

#include "readers/callgrind/header.h"

namespace proflens::callgrind {

// Adds a metric, and a column in each table of the graph, for each formula whose terms are known.
void add_derived_events(const Header& header, Profile& profile);

}  // namespace proflens::callgrind
