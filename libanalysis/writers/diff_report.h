// diff_report.h: what `diff` prints.
#pragma once

#include <optional>

#include "analysis/diff/diff.h"
#include "support/output.h"

namespace proflens {

// `top` is the most functions to list. Without it, text and Markdown list the 20 largest changes, and the others all.
// Only Markdown and JSON hold the findings.
void write_diff_text(const Diff& diff, std::optional<std::size_t> top, Output& out);
void write_diff_markdown(const Diff& diff, std::optional<std::size_t> top, Output& out);
void write_diff_json(const Diff& diff, std::optional<std::size_t> top, Output& out);
void write_diff_csv(const Diff& diff, std::optional<std::size_t> top, Output& out);

// "root;...;leaf BEFORE AFTER" lines, which flamegraph.pl and inferno draw as a differential flame graph.
void write_diff_folded(const Diff& diff, Output& out);

// Every finding, in the words of write_findings_in_brief().
void write_diff_findings(const Diff& diff, Output& out);

// From the root down.
[[nodiscard]] std::vector<FunctionId> path_to(const DiffTree& tree, CallNodeId node);

}  // namespace proflens
