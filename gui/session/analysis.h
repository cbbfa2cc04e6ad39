// analysis.h: the open files, and what the library made of them under one filter. Both are immutable once built.
#pragma once

#include <memory>
#include <optional>

#include "analysis/selection.h"
#include "analysis/timeline.h"
#include "drawing/call_table.h"
#include "drawing/flame_tree.h"
#include "model/load_options.h"

namespace proflens::gui {

using Profiles = std::vector<std::shared_ptr<const Profile>>;

struct Request {
  struct Side {
    std::vector<std::string> files;
    SearchPaths search;
  };

  // A single profile is the one file of `after`.
  Side before;
  Side after;
  // Each side's `search` replaces the one here.
  LoadOptions options;

  [[nodiscard]] bool is_diff() const { return !before.files.empty(); }
};

struct Document {
  Request request;
  Profiles before;
  Profiles after;
  // Whether Selection::repaired makes a difference.
  bool has_repairs = false;
};

struct Filter {
  Selection selection;
  // Empty for the default.
  std::string event;
  bool normalize = false;

  bool operator==(const Filter&) const = default;
};

// The optional members are all set, but for `diff`.
struct Analysis {
  std::shared_ptr<const Document> document;
  Filter filter;
  // What the filter left of the document.
  Profiles before;
  Profiles after;
  // Of after.front().
  MetricId metric;
  std::optional<Diff> diff;

  std::optional<Presenter> presenter;
  std::optional<PathTable> paths;
  std::optional<CallTable> calls;
  std::vector<LegendEntry> legend;
  std::vector<Finding> findings;
  // Of the whole document, so that a filter can be widened again.
  std::vector<ThreadCost> threads;
  Timeline timeline;

  [[nodiscard]] const Profile& unfiltered() const { return *document->after.front(); }
};

using AnalysisPointer = std::shared_ptr<const Analysis>;

// A lazy tree with the analysis that it reads from.
struct OpenTree {
  // Builds what is seen first, so that the window's thread does not have to.
  OpenTree(AnalysisPointer source, Direction direction, const std::vector<FunctionId>& zoom = {});

  AnalysisPointer analysis;
  FlameTree tree;
};

// One profile, or two to compare. Programs among `files` count as binaries, as on gprof's command line.
void add_files(Request& request, std::vector<std::string> files);

// Both are slow, and throw an Error.
[[nodiscard]] std::shared_ptr<const Document> load_document(const Request& request, Progress* progress);
[[nodiscard]] AnalysisPointer analyse(std::shared_ptr<const Document> document, const Filter& filter);

// The function of the same name and module in `to`; failing that, the hottest with a name. None if `to` is empty.
[[nodiscard]] FunctionId carry_over(FunctionId function, const Analysis* from, const Analysis& to);

}  // namespace proflens::gui
