// attribution.h: charges the ticks and calls of a gmon.out to the functions of its program.
#pragma once

#include "model/load_options.h"
#include "model/profile_builder.h"
#include "validate/gmon_findings.h"

namespace proflens::gmon {

// Fills the profile's graph. Self costs add up to exactly `tick` for each tick, which must not overflow.
Evidence attribute(const Data& data, Cost tick, const Program& program, ModuleId module, ProfileBuilder& builder,
                   const LoadOptions& options);

}  // namespace proflens::gmon
