// folded_writer.h: writes folded stacks.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_folded(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
