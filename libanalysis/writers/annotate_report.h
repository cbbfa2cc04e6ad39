// annotate_report.h: what `annotate` prints: a function's source, with the cost of each line.
#pragma once

#include "analysis/source_lookup.h"
#include "writers/report_parts.h"

namespace proflens {

struct AnnotateOptions {
  // As for functions_named(). Its clones are included.
  std::string function;
  SourcePaths sources;
  // Lines without cost to show around each line with cost, in text.
  std::size_t context = 3;
};

// Returns the profile's findings and those about the sources, which JSON also holds.
std::vector<Finding> write_annotated_source(const Profile& profile, const ReportOptions& options,
                                            const AnnotateOptions& annotate, Output& out);

}  // namespace proflens
