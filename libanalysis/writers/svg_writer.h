// svg_writer.h: writes a flame graph as SVG.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_svg(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
