// path_table.h: the call tree of a profile or of a comparison behind one face, with the room that each path takes.
#pragma once

#include <span>

#include "analysis/function_search.h"
#include "drawing/presenter.h"

namespace proflens {

struct LegendEntry {
  std::string label;
  Colour fill;
  Mark mark = Mark::none;
};

class PathTable {
 public:
  static constexpr CallNodeId root{0};

  struct Extent {
    // The sum of size_of(self) over the subtree, so that negative and removed costs take room too.
    double width = 0;
    // The earlier self cost of the subtree's removed paths.
    Cost removed = 0;
    std::uint32_t depth = 0;
    // Levels below this one.
    std::uint32_t height = 0;
  };

  explicit PathTable(CallTree tree);
  // The diff must outlive the table.
  explicit PathTable(const Diff& diff);

  // Parents precede their children.
  [[nodiscard]] IdRange<CallNodeId> ids() const { return extents_.ids(); }
  [[nodiscard]] std::size_t size() const { return extents_.size(); }
  [[nodiscard]] bool estimated() const { return diff_ ? diff_->tree.estimated : tree_.estimated; }
  [[nodiscard]] const Diff* diff() const { return diff_; }

  [[nodiscard]] FunctionId function(CallNodeId node) const {
    return diff_ ? diff_->tree.nodes[node].function : tree_.nodes[node].function;
  }
  [[nodiscard]] CallNodeId parent(CallNodeId node) const {
    return diff_ ? diff_->tree.nodes[node].parent : tree_.nodes[node].parent;
  }
  [[nodiscard]] std::span<const CallNodeId> children(CallNodeId node) const {
    return diff_ ? diff_->tree.children[node] : tree_.children[node];
  }
  [[nodiscard]] Change self(CallNodeId node) const {
    return diff_ ? diff_->tree.nodes[node].self : Change{.after = tree_.nodes[node].self};
  }
  [[nodiscard]] Figures figures(CallNodeId node) const;
  [[nodiscard]] const Extent& extent(CallNodeId node) const { return extents_[node]; }

  // The cost with at least one of `functions` on the stack.
  [[nodiscard]] Change cost_through(const FunctionSet& functions) const;
  // From a root down to where `function` costs most; empty if it is nowhere.
  [[nodiscard]] std::vector<FunctionId> heaviest_path_to(FunctionId function) const;
  // The colours and marks that the flame graph of these paths uses.
  [[nodiscard]] std::vector<LegendEntry> legend(const Presenter& presenter) const;

 private:
  void measure(std::size_t nodes);

  CallTree tree_;
  const Diff* diff_ = nullptr;
  IdVector<CallNodeId, Extent> extents_;
};

}  // namespace proflens
