// export_formats.h: the formats that a profile can be converted to.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/load_options.h"
#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

struct ExportFormat {
  std::string_view name;
  std::string_view description;
  // The first is the usual one.
  std::vector<std::string_view> extensions;
  void (*write)(const Profile&, const WriteOptions&, Output&);
  // The profile is expanded first if it has only arcs.
  bool needs_stacks = false;
  bool uses_line_costs = false;
  bool uses_timeline = false;
  bool uses_recorded_stacks = false;

  // Clears the keep_ options that this format has no use for.
  void trim(LoadOptions& options) const;
};

// The first is the default.
[[nodiscard]] std::span<const ExportFormat> export_formats();
// Throws an Error for an unknown name.
[[nodiscard]] const ExportFormat& export_format_named(std::string_view name);
// By the extension of the path, if it has a known one.
[[nodiscard]] const ExportFormat& export_format_for(std::string_view path, std::string_view otherwise = "callgrind");

// Writes the file whole or not at all. "-" is standard output.
void export_profile(const Profile& profile, const ExportFormat& format, const WriteOptions& options,
                    const std::string& path);

}  // namespace proflens
