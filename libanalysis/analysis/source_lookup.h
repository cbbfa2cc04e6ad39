// source_lookup.h: finds and reads the source files that a profile names, also after they have moved.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace proflens {

struct SourcePaths {
  // (recorded folder, where it is now)
  std::vector<std::pair<std::string, std::string>> prefix_maps;
  // Each is tried with every tail of the recorded path, the longest first.
  std::vector<std::string> folders;
  // A copy of the recording machine's root folder.
  std::string sysroot;

  // Takes "OLD=NEW", or throws an Error.
  void add_map(const std::string& text);
};

struct SourceFile {
  // Where it was found.
  std::string path;
  // Line N is lines[N - 1], with no ending. The text is raw: pass it through printable_source() to show it.
  std::vector<std::string> lines;
};

// Tries the prefix maps, the folders, the sysroot and then the path as recorded. Empty if none is a readable text file.
[[nodiscard]] std::optional<SourceFile> find_source(std::string_view recorded_path, const SourcePaths& paths);

// printable(), with tabs expanded.
[[nodiscard]] std::string printable_source(std::string_view line);

}  // namespace proflens
