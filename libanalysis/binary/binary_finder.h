// binary_finder.h: finds the very build of each binary that a profile names, and its debug file.
#pragma once

#include <memory>

#include "binary/binary.h"
#include "model/load_options.h"
#include "model/profile.h"

namespace proflens {

class BinaryFinder {
 public:
  // `profile_path` is searched beside. Throws an Error if a file or folder in `search` cannot be used.
  BinaryFinder(SearchPaths search, const std::string& profile_path);
  ~BinaryFinder();

  // Looks for module.path with module.build_id, and sets the module's status, found_at and debug_file. Null if it is
  // missing or only another build is there. `architecture` is the recording's, or `other` if unknown.
  // Also serves "[vdso]". Safe to call from several threads.
  [[nodiscard]] std::shared_ptr<const Binary> find(Module& module, Architecture architecture) const;

  // The same for a file that is not at module.path: it is called `name`, and is usually at one of `paths`.
  [[nodiscard]] std::shared_ptr<const Binary> find_as(Module& module, std::string_view name,
                                                      const std::vector<std::string>& paths) const;

  [[nodiscard]] const SearchPlaces& places() const;

  // Opens exactly this file, with its debug file if there is one. Throws an Error.
  [[nodiscard]] std::shared_ptr<const Binary> open(const std::string& path) const;

 private:
  class Search;

  std::shared_ptr<const SearchPlaces> places_;
};

}  // namespace proflens
