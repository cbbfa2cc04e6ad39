// pprof_writer.h: writes pprof's protocol buffers.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_pprof(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
