// debug_findings.h: the note that some of a binary's debug information is absent or damaged.
#pragma once

#include "model/profile.h"

namespace proflens {

// `gap` is SourceFrames::gap.
void note_incomplete_debug_info(Profile& profile, ModuleId module, std::string_view gap);
// Once the stacks are named: gives each such note the module's share of the first event's self cost.
void weigh_debug_findings(Profile& profile);

}  // namespace proflens
