#include "binary/search_places.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "support/mapped_file.h"
#include "support/text.h"

namespace proflens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t perf_id_digits = 40;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

// Follows links as the recording machine would, so that an absolute one does not lead to this machine's file.
std::string path_in_root(const std::string& root, std::string_view path) {
  std::vector<fs::path> pending;
  const auto push = [&](const fs::path& more) {
    const std::vector<fs::path> parts(more.begin(), more.end());
    pending.insert(pending.end(), parts.rbegin(), parts.rend());
  };
  fs::path resolved = "/";
  int links_left = 40;
  for (push(path); !pending.empty();) {
    const fs::path part = std::move(pending.back());
    pending.pop_back();
    if (part.empty() || part == ".") continue;
    resolved = part == ".." ? resolved.parent_path() : resolved / part;
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(root + resolved.string(), not_a_link);
    if (not_a_link == std::errc::invalid_argument) continue;
    if (not_a_link || --links_left == 0) return {};
    resolved = resolved.parent_path();
    push(target);
  }
  return root + resolved.string();
}

// The id as recorded and, if perf may have padded it, at the shorter lengths that linkers give.
std::vector<std::string_view> spellings_of(std::string_view build_id) {
  if (build_id.size() < 4 || build_id.find_first_not_of("0123456789abcdef") != std::string_view::npos) return {};
  std::vector<std::string_view> spellings{build_id};
  for (const std::size_t digits : {32, 16}) {
    if (build_id.size() > digits && same_build(build_id, build_id.substr(0, digits))) {
      spellings.push_back(build_id.substr(0, digits));
    }
  }
  return spellings;
}

Paths in_id_trees(const Paths& folders, std::string_view build_id, std::string_view suffix) {
  Paths paths;
  for (const std::string_view id : spellings_of(build_id)) {
    for (const std::string& folder : folders) {
      paths.push_back(fmt::format("{}/.build-id/{}/{}{}", folder, id.substr(0, 2), id.substr(2), suffix));
    }
  }
  return paths;
}

Paths in_debuginfod(const Paths& caches, std::string_view build_id, std::string_view kind) {
  Paths paths;
  for (const std::string_view id : spellings_of(build_id)) {
    for (const std::string& cache : caches) paths.push_back(fmt::format("{}/{}/{}", cache, id, kind));
  }
  return paths;
}

}  // namespace

SearchPlaces::SearchPlaces(SearchPaths search, const std::string& profile_path)
    : search_(std::move(search)), profile_folder_(folder_of(profile_path)) {
  for (const std::string& path : search_.binaries) binaries_.push_back(ElfFile::open(path));
  Paths given_folders = search_.debug_dirs;
  if (!search_.sysroot.empty()) given_folders.push_back(search_.sysroot);
  for (const std::string& folder : given_folders) {
    if (!is_folder(folder)) throw file_error(folder, "no such folder");
  }
  if (!search_.kallsyms.empty() && !is_regular_file(search_.kallsyms)) {
    // A pipe would serve only the first profile that a command reads.
    std::error_code ignored;
    throw file_error(search_.kallsyms, fs::exists(search_.kallsyms, ignored)
                                           ? "not a regular file; save the list in one and pass that"
                                           : "no such file");
  }

  debug_folders_ = search_.debug_dirs;
  append(debug_folders_, rooted("/usr/lib/debug", true));

  const std::string home = environment("HOME");
  given_folders.push_back(profile_folder_);
  for (const std::string& folder : given_folders) append(perf_caches_, {folder, folder + "/.debug"});
  append(perf_caches_, {environment("PERF_BUILDID_DIR"), home + "/.debug"});
  std::erase_if(perf_caches_,
                [](const std::string& cache) { return cache.empty() || !is_folder(cache + "/.build-id"); });

  const std::string user_cache = environment("XDG_CACHE_HOME");
  debuginfod_caches_ = {environment("DEBUGINFOD_CACHE_PATH"), home + "/.debuginfod_client_cache",
                        (user_cache.empty() ? home + "/.cache" : user_cache) + "/debuginfod_client"};
  std::erase_if(debuginfod_caches_, [](const std::string& cache) { return !is_folder(cache); });
}

Paths SearchPlaces::rooted(std::string_view path, bool can_verify) const {
  Paths paths;
  if (!search_.sysroot.empty()) paths.push_back(path_in_root(search_.sysroot, path));
  if (search_.sysroot.empty() || can_verify) paths.emplace_back(path);
  std::erase(paths, "");
  return paths;
}

Paths SearchPlaces::copies_of(std::string_view path, bool can_verify) const {
  const std::string_view name = base_name(path);
  Paths paths;
  if (!search_.sysroot.empty()) paths = {path_in_root(search_.sysroot, path), path_in_root(search_.sysroot, name)};
  for (const std::string& folder : search_.debug_dirs) {
    append(paths, {path_in_root(folder, path), fmt::format("{}/{}", folder, name)});
  }
  if (search_.sysroot.empty() || can_verify) paths.emplace_back(path);
  paths.push_back(beside_profile(name));
  std::erase(paths, "");
  return paths;
}

std::string SearchPlaces::beside_profile(std::string_view name) const {
  return fmt::format("{}/{}", profile_folder_, name);
}

Paths SearchPlaces::in_debug_folders(std::string_view path) const {
  Paths paths;
  for (const std::string& folder : debug_folders_)
    paths.push_back(fmt::format("{}{}{}", folder, path.starts_with('/') ? "" : "/", path));
  return paths;
}

Paths SearchPlaces::in_perf_caches(std::string_view build_id, std::string_view kind) const {
  Paths paths = in_id_trees(perf_caches_, build_id, fmt::format("/{}", kind));
  // An old perf links to the file itself, as do the build-id trees of some distributions.
  append(paths, in_id_trees(perf_caches_, build_id, ""));
  return paths;
}

Paths SearchPlaces::images_by_id(std::string_view build_id) const {
  Paths paths = in_perf_caches(build_id, "elf");
  append(paths, in_perf_caches(build_id, "vdso"));
  append(paths, in_debuginfod(debuginfod_caches_, build_id, "executable"));
  return paths;
}

Paths SearchPlaces::debug_files_by_id(std::string_view build_id) const {
  Paths paths = in_id_trees(debug_folders_, build_id, ".debug");
  append(paths, in_id_trees(perf_caches_, build_id, ".debug"));
  append(paths, in_id_trees(perf_caches_, build_id, "/debug"));
  append(paths, in_debuginfod(debuginfod_caches_, build_id, "debuginfo"));
  return paths;
}

std::string folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, slash));
}

bool same_build(std::string_view build_id, std::string_view other) {
  const auto significant = [](std::string_view id) {
    id = id.substr(0, perf_id_digits);
    return id.substr(0, id.find_last_not_of('0') + 1);
  };
  return !build_id.empty() && !other.empty() && significant(build_id) == significant(other);
}

std::shared_ptr<const ElfFile> try_open_elf(const std::string& path) {
  try {
    return is_regular_file(path) ? ElfFile::open(path) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace proflens
