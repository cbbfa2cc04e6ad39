// speedscope_writer.h: writes speedscope's JSON.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_speedscope(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
