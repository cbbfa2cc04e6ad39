// runs.h: reads many profiles, a few at a time, for the commands that treat each file as one run.
#pragma once

#include <functional>

#include "cli/profile_options.h"

namespace proflens::cli {

struct Run {
  std::string path;
  ProfileOptions options;
};

// One run for each path that is not an executable.
[[nodiscard]] std::vector<Run> runs_named(std::vector<std::string> paths, ProfileOptions options);

// Passes the profiles to `take` in order, on this thread, and shows progress.
void read_runs(std::span<const Run> runs, const std::function<void(Profile)>& take);

}  // namespace proflens::cli
