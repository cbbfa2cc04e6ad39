// validate.h: tests stacks against their binaries, and repairs what can be proven.
#pragma once

#include "model/load_options.h"
#include "symbolize/raw_profile.h"

namespace proflens {

// Adds findings and, if options.repair is set, points each sample at its repaired stack. Self costs never change.
void validate_and_repair(RawProfile& raw, const LoadOptions& options);

}  // namespace proflens
