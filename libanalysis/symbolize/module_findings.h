// module_findings.h: findings about code that could not be named, and how to get its names.
#pragma once

#include "symbolize/raw_profile.h"

namespace proflens {

// For a profile whose stacks are already named.
void add_module_findings(Profile& profile, const IdVector<ModuleId, ModuleCode>& code);

}  // namespace proflens
