// less_detail.h: applies to a finished profile the options that other readers apply while they build one.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"

namespace proflens::snapshot {

// `profile` need not have been checked yet.
void reduce_detail(Profile& profile, const LoadOptions& options);

}  // namespace proflens::snapshot
