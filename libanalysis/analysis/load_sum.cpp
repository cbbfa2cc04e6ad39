#include "analysis/load_sum.h"

#include "analysis/merge.h"
#include "readers/load_profile.h"

namespace proflens {

void take_binaries(std::vector<std::string>& paths, SearchPaths& search) {
  std::erase_if(paths, [&](const std::string& path) {
    const bool is_binary = is_regular_file(path) && as_text(MappedFile::open(path)->bytes()).starts_with("\177ELF");
    if (is_binary) search.binaries.push_back(path);
    return is_binary;
  });
}

Profile load_sum(std::span<const std::string> paths, LoadOptions options) {
  std::vector<std::string> profiles(paths.begin(), paths.end());
  take_binaries(profiles, options.search);
  if (profiles.size() < 2) return load_profile(profiles.empty() ? "gmon.out" : profiles.front(), options);
  ProfileMerger merger;
  for (const std::string& path : profiles) merger.add(load_profile(path, options));
  return std::move(merger).finish();
}

}  // namespace proflens
