// search_places.h: the paths at which a recorded file, or a file with a given build-id, may lie on this machine.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "binary/elf_file.h"
#include "model/load_options.h"

namespace proflens {

using Paths = std::vector<std::string>;

// Each list has the likeliest path first. The files need not exist.
class SearchPlaces {
 public:
  // Throws an Error if a file or folder in `search` cannot be used.
  SearchPlaces(SearchPaths search, const std::string& profile_path);

  [[nodiscard]] const SearchPaths& given() const { return search_; }
  // The files of SearchPaths::binaries.
  [[nodiscard]] const std::vector<std::shared_ptr<const ElfFile>>& given_binaries() const { return binaries_; }

  // An absolute path of the recording machine. This machine's own file counts if there is no sysroot, or if
  // the caller `can_verify` what it finds.
  [[nodiscard]] Paths rooted(std::string_view path, bool can_verify) const;
  // The same, and copies of the file in the sysroot's top folder, the debug folders and beside the profile.
  [[nodiscard]] Paths copies_of(std::string_view path, bool can_verify) const;
  [[nodiscard]] std::string beside_profile(std::string_view name) const;
  // `path` under /usr/lib/debug and the given debug folders.
  [[nodiscard]] Paths in_debug_folders(std::string_view path) const;

  // An entry of perf's build-id caches; `kind` is "elf", "debug", "vdso" or "kallsyms".
  [[nodiscard]] Paths in_perf_caches(std::string_view build_id, std::string_view kind) const;
  [[nodiscard]] Paths images_by_id(std::string_view build_id) const;
  [[nodiscard]] Paths debug_files_by_id(std::string_view build_id) const;

 private:
  SearchPaths search_;
  std::vector<std::shared_ptr<const ElfFile>> binaries_;
  std::string profile_folder_;
  Paths debug_folders_;
  // Those that have a .build-id folder.
  Paths perf_caches_;
  Paths debuginfod_caches_;
};

inline void append(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }
// What precedes the last slash, or ".".
[[nodiscard]] std::string folder_of(std::string_view path);
// perf pads or cuts a build-id to 20 bytes. An empty one equals none.
[[nodiscard]] bool same_build(std::string_view build_id, std::string_view other);
// Null if the file is absent or no sound ELF file.
[[nodiscard]] std::shared_ptr<const ElfFile> try_open_elf(const std::string& path);

}  // namespace proflens
