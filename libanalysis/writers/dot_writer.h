// dot_writer.h: writes the call graph for Graphviz.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_dot(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
