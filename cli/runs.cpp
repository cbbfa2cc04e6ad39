#include "cli/runs.h"

#include <algorithm>

#include "analysis/load_sum.h"
#include "cli/progress_bar.h"
#include "support/error.h"
#include "support/parallel.h"

namespace proflens::cli {

std::vector<Run> runs_named(std::vector<std::string> paths, ProfileOptions options) {
  take_binaries(paths, options.load.search);
  std::vector<Run> runs;
  runs.reserve(paths.size());
  for (std::string& path : paths) runs.push_back({std::move(path), options});
  return runs;
}

void read_runs(std::span<const Run> runs, const std::function<void(Profile)>& take) {
  if (std::ranges::count(runs, "-", &Run::path) > 1) throw Error("only one profile can come from standard input");
  if (runs.empty()) return;
  // Reading has serial parts, so files side by side use the cores better. Each takes its own memory, though.
  constexpr std::size_t most_at_once = 4;
  const unsigned jobs = resolve_jobs(runs.front().options.load.jobs);
  ProgressBar bar;
  while (!runs.empty()) {
    std::vector<Profile> batch(std::min({runs.size(), most_at_once, std::size_t{jobs}}));
    parallel_for(batch.size(), jobs, [&](std::size_t at) {
      ProfileOptions options = runs[at].options;
      options.load.jobs = (jobs + batch.size() - 1) / batch.size();
      options.load.progress = at == 0 ? &bar.progress() : nullptr;
      batch[at] = options.read({&runs[at].path, 1});
    });
    for (Profile& profile : batch) take(std::move(profile));
    runs = runs.subspan(batch.size());
  }
}

}  // namespace proflens::cli
