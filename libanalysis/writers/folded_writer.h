// folded_writer.h: writes folded stacks.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

// A function's name as one frame of a folded line.
[[nodiscard]] std::string folded_name(std::string_view name);

// Stacks worked out from arcs all begin with the frame [estimated].
void write_folded(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
