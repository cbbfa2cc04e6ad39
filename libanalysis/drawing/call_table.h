// call_table.h: the functions, calls and cycles of a profile or of a comparison behind one face.
#pragma once

#include "analysis/cycles.h"
#include "drawing/figures.h"

namespace proflens {

class CallTable {
 public:
  CallTable(const Profile& profile, MetricId metric);
  // The diff must outlive the table. `edges` are those of compare_call_graphs().
  CallTable(const Diff& diff, std::vector<DiffEdge> edges);

  // In a comparison, each cost is the larger of the two sides'.
  [[nodiscard]] const CallGraph& graph() const { return graph_; }
  // A comparison has none.
  [[nodiscard]] const std::vector<Cycle>& cycles() const { return cycles_; }
  // The hottest first; in a comparison, the largest real change first.
  [[nodiscard]] const std::vector<FunctionId>& ranking() const { return ranking_; }
  [[nodiscard]] bool has_calls() const { return graph_.functions.has_calls; }
  [[nodiscard]] bool estimated() const { return graph_.functions.estimated; }

  [[nodiscard]] Figures figures(FunctionId function) const;
  // Its function is the callee.
  [[nodiscard]] Figures figures(EdgeId edge) const;

 private:
  CallGraph graph_;
  std::vector<Cycle> cycles_;
  std::vector<FunctionId> ranking_;
  const Diff* diff_ = nullptr;
  std::vector<DiffEdge> diff_edges_;
};

}  // namespace proflens
