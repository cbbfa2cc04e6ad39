#include "analysis/source_lookup.h"

#include <filesystem>

#include "support/error.h"
#include "support/escape.h"
#include "support/line_reader.h"
#include "support/mapped_file.h"
#include "support/text.h"

namespace proflens {
namespace {

// Far above the largest generated sources.
constexpr std::size_t largest_source = std::size_t{64} << 20;

std::string normal(std::string_view path) { return std::filesystem::path(path).lexically_normal().string(); }

// What follows the folder `prefix` in `path`.
std::optional<std::string> below(const std::string& path, std::string prefix) {
  if (prefix == ".") return path.starts_with('/') ? std::nullopt : std::optional(path);
  if (path == prefix) return "";
  if (!prefix.ends_with('/')) prefix += '/';
  return path.starts_with(prefix) ? std::optional(path.substr(prefix.size())) : std::nullopt;
}

std::vector<std::string> candidates_for(std::string_view recorded_path, const SourcePaths& paths) {
  const std::string path = normal(recorded_path);
  std::vector<std::string> candidates;
  for (const auto& [from, to] : paths.prefix_maps) {
    if (const auto rest = below(path, normal(from))) candidates.push_back(rest->empty() ? to : to + "/" + *rest);
  }
  for (std::size_t start = 0; start < path.size();) {
    const std::string_view tail = std::string_view(path).substr(start);
    if (!tail.starts_with('/') && !tail.starts_with("../")) {
      for (const std::string& folder : paths.folders) candidates.push_back(folder + "/" + std::string(tail));
    }
    start = std::min(path.find('/', start), path.size()) + 1;
  }
  if (!paths.sysroot.empty()) candidates.push_back(paths.sysroot + "/" + path);
  candidates.emplace_back(recorded_path);
  return candidates;
}

std::optional<SourceFile> read_source(const std::string& path) {
  std::shared_ptr<const MappedFile> file;
  try {
    if (is_regular_file(path)) file = MappedFile::open(path);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!file || file->bytes().size() > largest_source) return std::nullopt;
  std::string_view text = as_text(file->bytes());
  if (contains(text, std::string_view("\0", 1))) return std::nullopt;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  SourceFile source{normal(path)};
  LineReader reader(text, path);
  while (const auto line = reader.next()) source.lines.emplace_back(*line);
  return source;
}

}  // namespace

void SourcePaths::add_map(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals >= text.size() - 1) throw Error("the source map '" + text + "' is not OLD=NEW");
  prefix_maps.emplace_back(text.substr(0, equals), text.substr(equals + 1));
}

std::optional<SourceFile> find_source(std::string_view recorded_path, const SourcePaths& paths) {
  constexpr std::size_t longest_path = 4096;
  if (recorded_path.empty() || recorded_path.size() > longest_path) return std::nullopt;
  for (const std::string& candidate : candidates_for(recorded_path, paths)) {
    if (auto source = read_source(candidate)) return source;
  }
  return std::nullopt;
}

std::string printable_source(std::string_view line) {
  constexpr std::size_t tab_width = 8;
  std::string expanded;
  for (const char character : line) {
    if (character == '\t') {
      expanded.append(tab_width - expanded.size() % tab_width, ' ');
    } else {
      expanded += character;
    }
  }
  return printable(expanded);
}

}  // namespace proflens
