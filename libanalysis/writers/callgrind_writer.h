// callgrind_writer.h: writes the callgrind format, for KCachegrind.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_callgrind(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
