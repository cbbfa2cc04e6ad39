// snapshot_format.h: the layout of a snapshot, stated once for the reader and the writer.
// docs/snapshot-format.md describes it. Files of version 1 must stay readable, so any change needs a new version.
#pragma once

#include <string_view>

#include "model/profile.h"

namespace proflens::snapshot {

// The first byte is no text, and the line endings show a transfer that changed them.
inline constexpr std::string_view magic = "\x89proflens\r\n\n";
inline constexpr std::uint32_t version = 1;

// Among the details of a profile that was read from a snapshot.
inline constexpr std::string_view original_format_label = "original format";

enum Section : std::uint8_t { tables, stacks, samples, timeline, graph, section_count };

// A section takes at least this part of its expanded size, so that a small file cannot ask for much memory.
inline constexpr std::uint64_t largest_ratio = 100;

// Passes each field of the tables section to `field`, in the order of the file. field.list(rows, each) stands for a
// count and then each row. `profile` is const for writing.
template <class Fields, class AnyProfile>
void visit_tables(Fields& field, AnyProfile& profile) {
  const auto text = [&](auto& value) { field(value); };
  field(profile.description.format, profile.description.source, profile.description.command);
  field.list(profile.description.details, [&](auto& detail) { field(detail.first, detail.second); });
  field(profile.has_stacks, profile.stacks_are_estimated, profile.has_timeline, profile.clock_origin);
  field.list(profile.metrics,
             [&](auto& metric) { field(metric.name, metric.unit, metric.decimals, metric.exact, metric.samples); });
  field.list(profile.modules, [&](auto& module) {
    field(module.path, module.build_id, module.status, module.found_at, module.debug_file, module.is_main);
  });
  field.list(profile.files, text);
  field.list(profile.functions, [&](auto& function) {
    field(function.name, function.mangled_name, function.module, function.file, function.line);
  });
  field.list(profile.locations, [&](auto& location) { field(location.function, location.file, location.line); });
  field.list(profile.threads, [&](auto& thread) { field(thread.pid, thread.tid, thread.name); });
  field.list(profile.findings, [&](auto& finding) {
    field(finding.code, finding.severity, finding.share, finding.message, finding.fix, finding.example, finding.metric);
    field.list(finding.modules, text);
    field.list(finding.functions, text);
  });
}

template <class Fields, class AnyGraph>
void visit_graph(Fields& field, AnyGraph& arcs) {
  field(arcs.has_call_counts, arcs.costs_are_estimated);
  field.list(arcs.self_locations, [&](auto& location) { field(location); });
  field.list(arcs.arcs, [&](auto& arc) { field(arc.site, arc.callee, arc.calls); });
  field.list(arcs.known_functions, [&](auto& function) { field(function); });
  field(arcs.self_costs, arcs.arc_costs, arcs.known_inclusive);
}

}  // namespace proflens::snapshot
