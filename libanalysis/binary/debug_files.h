// debug_files.h: finds the files that hold a binary's debug information.
#pragma once

#include "binary/search_places.h"

namespace proflens {

// By build-id, then by debug link. `recorded_path` is where the binary was when it ran. Null if there is none, or if
// the binary needs none.
[[nodiscard]] std::shared_ptr<const ElfFile> find_debug_file(const SearchPlaces& places, const ElfFile& image,
                                                             std::string_view recorded_path);

struct SupplementLink {
  // Empty if there is no link.
  std::string_view name;
  std::string id;
  bool is_standard = false;
};
[[nodiscard]] SupplementLink supplement_link(const ElfFile& debug_file);
// The file that dwz moved shared debug information into; null if there is none.
[[nodiscard]] std::shared_ptr<const ElfFile> find_supplement(const SearchPlaces& places, const ElfFile& debug_file);

// Where the .dwp package of a binary may be.
[[nodiscard]] Paths package_paths(const SearchPlaces& places, const ElfFile& image, const ElfFile& debug_file);
// Where a .dwo file may be, given the name and compilation folder that its skeleton unit records.
[[nodiscard]] Paths split_unit_paths(const SearchPlaces& places, const ElfFile& image, std::string_view folder,
                                     std::string_view name);

}  // namespace proflens
