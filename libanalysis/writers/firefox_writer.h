// firefox_writer.h: writes the Firefox Profiler's JSON.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_firefox(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
