#include "binary/debug_files.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <filesystem>

#include "binary/elf_headers.h"
#include "support/text.h"

namespace proflens {
namespace {

std::string beside(std::string_view file, std::string_view name) { return fmt::format("{}/{}", folder_of(file), name); }

std::string real_path(const std::string& path) {
  std::error_code failed;
  const std::filesystem::path real = std::filesystem::canonical(path, failed);
  return failed ? path : real.string();
}

struct DebugLink {
  std::string_view name;
  std::optional<std::uint32_t> checksum;
};

DebugLink debug_link_of(const ElfFile& image) {
  const Bytes link = image.contents(".gnu_debuglink");
  const std::string_view name = text_before_nul(link);
  const Bytes checksum = part_of(link, name.size() / 4 * 4 + 4, 4);
  if (checksum.empty()) return {};
  return {name, image.cursor(checksum).u32()};
}

Paths paths_by_name(const SearchPlaces& places, const ElfFile& image, std::string_view recorded_path,
                    std::string_view name) {
  const std::string found_at = real_path(image.path());
  Paths paths{beside(found_at, name), beside(found_at, fmt::format(".debug/{}", name))};
  append(paths, places.copies_of(beside(recorded_path, name), true));
  append(paths, places.in_debug_folders(beside(recorded_path, name)));
  append(paths, places.in_debug_folders(beside(found_at, name)));
  // Where /lib is a link to /usr/lib, packages still file their debug files under /lib.
  if (recorded_path.starts_with("/usr/")) append(paths, places.in_debug_folders(beside(recorded_path.substr(4), name)));
  return paths;
}

bool belongs_to(const ElfFile& candidate, const ElfFile& image, const DebugLink& link) {
  // Comparing build-ids saves reading the whole file.
  if (!image.build_id().empty() && !candidate.build_id().empty()) return candidate.build_id() == image.build_id();
  if (!link.checksum) return false;
  const Bytes bytes = candidate.file_bytes();
  const bool matches = libdeflate_crc32(0, bytes.data(), bytes.size()) == link.checksum;
  candidate.release(bytes);
  return matches;
}

}  // namespace

std::shared_ptr<const ElfFile> find_debug_file(const SearchPlaces& places, const ElfFile& image,
                                               std::string_view recorded_path) {
  if (image.has_dwarf()) return nullptr;
  const DebugLink link = debug_link_of(image);
  const std::string_view own_name = base_name(recorded_path);
  Paths paths = places.given().binaries;
  append(paths, places.debug_files_by_id(image.build_id()));
  if (!link.name.empty()) append(paths, paths_by_name(places, image, recorded_path, link.name));
  if (!image.build_id().empty()) {
    // The build-id also vouches for a file that nothing links to, such as the binary before it was stripped.
    append(paths, paths_by_name(places, image, recorded_path, fmt::format("{}.debug", own_name)));
    append(paths, paths_by_name(places, image, recorded_path, own_name));
    append(paths, places.images_by_id(image.build_id()));
  }
  std::shared_ptr<const ElfFile> only_symbols;
  for (const std::string& path : paths) {
    std::shared_ptr<const ElfFile> candidate = path == image.path() ? nullptr : try_open_elf(path);
    if (!candidate || !belongs_to(*candidate, image, link)) continue;
    if (candidate->has_dwarf()) return candidate;
    if (!only_symbols && candidate->section(".symtab") && !image.section(".symtab"))
      only_symbols = std::move(candidate);
  }
  return only_symbols;
}

SupplementLink supplement_link(const ElfFile& debug_file) {
  // DWARF 5 has its own section, in which a version and a flag precede the name, and a length the identifier.
  const Bytes standard = debug_file.contents(".debug_sup");
  const Bytes link = standard.size() > 3 ? standard.subspan(3) : debug_file.contents(".gnu_debugaltlink");
  const std::string_view name = text_before_nul(link);
  if (name.empty() || name.size() + 2 > link.size()) return {};
  return {name, to_hex(link.subspan(name.size() + (standard.empty() ? 1 : 2))), !standard.empty()};
}

std::shared_ptr<const ElfFile> find_supplement(const SearchPlaces& places, const ElfFile& debug_file) {
  const auto [name, id, is_standard] = supplement_link(debug_file);
  if (name.empty()) return nullptr;

  Paths paths = places.debug_files_by_id(id);
  append(paths, {beside(real_path(debug_file.path()), name), beside(debug_file.path(), base_name(name))});
  append(paths, places.copies_of(name, true));
  if (const std::size_t at = name.find(".dwz/"); at != std::string_view::npos)
    append(paths, places.in_debug_folders(name.substr(at)));
  for (const std::string& path : paths) {
    std::shared_ptr<const ElfFile> candidate = try_open_elf(path);
    if (!candidate) continue;
    const std::string own_link = to_hex(candidate->contents(".debug_sup"));
    if (is_standard ? !id.empty() && own_link.ends_with(id) : candidate->build_id() == id) return candidate;
  }
  return nullptr;
}

Paths package_paths(const SearchPlaces& places, const ElfFile& image, const ElfFile& debug_file) {
  const std::string name = real_path(image.path()) + ".dwp";
  Paths paths{name, debug_file.path() + ".dwp", beside(debug_file.path(), base_name(name))};
  append(paths, places.copies_of(name, true));
  return paths;
}

Paths split_unit_paths(const SearchPlaces& places, const ElfFile& image, std::string_view folder,
                       std::string_view name) {
  Paths paths = places.copies_of(name.starts_with('/') ? std::string(name) : fmt::format("{}/{}", folder, name), true);
  append(paths, {beside(image.path(), name), beside(image.path(), base_name(name))});
  return paths;
}

}  // namespace proflens
