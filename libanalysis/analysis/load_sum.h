// load_sum.h: reads the files of one command line as one profile.
#pragma once

#include <span>

#include "model/load_options.h"
#include "model/profile.h"

namespace proflens {

// Moves the executables among `paths` to search.binaries.
void take_binaries(std::vector<std::string>& paths, SearchPaths& search);

// Executables among `paths` count as SearchPaths::binaries, which is gprof's argument order; given alone, they mean
// the gmon.out of the working folder. Several profiles, such as those of GMON_OUT_PREFIX, are summed.
[[nodiscard]] Profile load_sum(std::span<const std::string> paths, LoadOptions options);

}  // namespace proflens
