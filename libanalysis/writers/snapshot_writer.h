// snapshot_writer.h: writes a snapshot, which opens with no binaries.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_snapshot(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
