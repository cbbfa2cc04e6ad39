#include "writers/export_formats.h"

#include <algorithm>

#include "analysis/expand_arcs.h"
#include "support/error.h"
#include "writers/callgrind_writer.h"
#include "writers/dot_writer.h"
#include "writers/firefox_writer.h"
#include "writers/folded_writer.h"
#include "writers/html_writer.h"
#include "writers/pprof_writer.h"
#include "writers/snapshot_writer.h"
#include "writers/speedscope_writer.h"
#include "writers/svg_writer.h"

namespace proflens {

void ExportFormat::trim(LoadOptions& options) const {
  options.keep_line_costs = uses_line_costs;
  options.keep_timeline = uses_timeline;
  options.keep_recorded_stacks = uses_recorded_stacks;
}

std::span<const ExportFormat> export_formats() {
  static const std::vector<ExportFormat> formats{
      {.name = "callgrind",
       .description = "Callgrind, for KCachegrind",
       .extensions = {".callgrind"},
       .write = write_callgrind,
       .uses_line_costs = true},
      {.name = "folded",
       .description = "Folded stacks",
       .extensions = {".folded", ".collapsed"},
       .write = write_folded,
       .needs_stacks = true},
      {.name = "pprof",
       .description = "pprof",
       .extensions = {".pb.gz", ".pprof", ".pb"},
       .write = write_pprof,
       .needs_stacks = true,
       .uses_line_costs = true},
      {.name = "speedscope",
       .description = "speedscope",
       .extensions = {".speedscope.json", ".speedscope"},
       .write = write_speedscope,
       .needs_stacks = true},
      {.name = "firefox",
       .description = "Firefox Profiler",
       .extensions = {".firefox.json", ".json"},
       .write = write_firefox,
       .needs_stacks = true,
       .uses_line_costs = true,
       .uses_timeline = true},
      {.name = "svg", .description = "Flame graph", .extensions = {".svg"}, .write = write_svg},
      {.name = "html", .description = "Offline page", .extensions = {".html", ".htm"}, .write = write_html},
      {.name = "dot", .description = "Call graph, for Graphviz", .extensions = {".dot", ".gv"}, .write = write_dot},
      {.name = "snapshot",
       .description = "proflens snapshot",
       .extensions = {".proflens", ".snapshot"},
       .write = write_snapshot,
       .uses_line_costs = true,
       .uses_timeline = true,
       .uses_recorded_stacks = true},
  };
  return formats;
}

const ExportFormat& export_format_named(std::string_view name) {
  const auto found = std::ranges::find(export_formats(), name, &ExportFormat::name);
  if (found == export_formats().end()) throw Error(fmt::format("there is no output format '{}'", name));
  return *found;
}

const ExportFormat& export_format_for(std::string_view path, std::string_view otherwise) {
  for (const ExportFormat& format : export_formats()) {
    if (std::ranges::any_of(format.extensions, [&](std::string_view ending) { return path.ends_with(ending); }))
      return format;
  }
  return export_format_named(otherwise);
}

void export_profile(const Profile& profile, const ExportFormat& format, const WriteOptions& options,
                    const std::string& path) {
  if (format.needs_stacks && !profile.has_stacks) {
    export_profile(expand_arcs(profile), format, options, path);
    return;
  }
  Output out = Output::to_file(path);
  format.write(profile, options, out);
  out.commit();
}

}  // namespace proflens
