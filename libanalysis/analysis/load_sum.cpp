#include "analysis/load_sum.h"

#include "analysis/merge.h"
#include "readers/load_profile.h"

namespace proflens {

Profile load_sum(std::span<const std::string> paths, LoadOptions options) {
  std::vector<std::string> profile_paths;
  for (const std::string& path : paths) {
    const bool is_binary = is_regular_file(path) && as_text(MappedFile::open(path)->bytes()).starts_with("\177ELF");
    (is_binary ? options.search.binaries : profile_paths).push_back(path);
  }
  if (profile_paths.empty()) profile_paths.emplace_back("gmon.out");

  std::vector<Profile> profiles;
  profiles.reserve(profile_paths.size());
  for (const std::string& path : profile_paths) profiles.push_back(load_profile(path, options));
  return profiles.size() == 1 ? std::move(profiles.front()) : merge_profiles(std::move(profiles));
}

}  // namespace proflens
