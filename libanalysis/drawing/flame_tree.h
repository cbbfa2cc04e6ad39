// flame_tree.h: call paths from the roots down or from the leaves up, placed side by side, and built only where seen.
#pragma once

#include <deque>

#include "drawing/path_table.h"

namespace proflens {

enum class Direction : std::uint8_t { top_down, bottom_up };

using FlameNodeId = Id<struct FlameNodeTag>;

struct FlameNode {
  Figures figures;
  FlameNodeId parent;
  // Its place among its siblings, which are ordered by falling width.
  std::uint32_t row = 0;
  double start = 0;
  PathTable::Extent extent;
  // extent.removed of this node and its later siblings.
  Cost removed_onwards = 0;
};

// The part of a flame graph that is in sight.
struct FlameWindow {
  double from = 0;
  double to = 0;
  // Narrower siblings are merged into one box.
  double narrowest = 0;
  std::uint32_t first_depth = 0;
  std::uint32_t last_depth = UINT32_MAX;
};

struct FlameBox {
  // The first, if several are merged.
  FlameNodeId node;
  double start = 0;
  double width = 0;
  // How many narrow siblings the box stands for; 0 for a box of one node.
  std::uint32_t merged = 0;
};

struct FlameLayout {
  std::vector<FlameBox> boxes;
  // How many levels the graph has between `from` and `to`. An upper bound, if they go on below the window.
  std::uint32_t levels = 0;
};

// A whole bottom-up tree can be quadratic in the size of the profile, hence the laziness. Not for two threads at once.
class FlameTree {
 public:
  static constexpr FlameNodeId root{0};

  // The paths must outlive the tree.
  FlameTree(const PathTable& paths, Direction direction);

  [[nodiscard]] Direction direction() const { return direction_; }
  // The reference stays valid as the tree grows.
  [[nodiscard]] const FlameNode& operator[](FlameNodeId node) const { return nodes_[node.index()].node; }
  [[nodiscard]] std::uint32_t child_count(FlameNodeId node);
  [[nodiscard]] FlameNodeId child(FlameNodeId node, std::uint32_t row);

  // The node that `path` leads to from the root, or the last one on the way that exists.
  [[nodiscard]] FlameNodeId follow(std::span<const FunctionId> path);
  [[nodiscard]] std::vector<FunctionId> path_to(FlameNodeId node) const;

  // Takes time in proportion to the boxes in and above the window.
  [[nodiscard]] FlameLayout lay_out(const FlameWindow& window);

 private:
  // A path with self cost, and how far towards its root it has been followed.
  struct Climber {
    CallNodeId leaf;
    CallNodeId at;
    FunctionId function;
  };
  struct Entry {
    FlameNode node;
    // Top-down, `first` is the node in the path table. Bottom-up, the node's climbers are [first, last).
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    FlameNodeId first_child;
    std::uint32_t children = 0;
  };

  const Entry& expanded(FlameNodeId node);
  [[nodiscard]] std::vector<Entry> callees_of(const Entry& entry) const;
  [[nodiscard]] std::vector<Entry> callers_of(const Entry& entry);
  [[nodiscard]] Entry merge_climbers(std::uint32_t first, std::uint32_t last, const FlameNode& parent) const;

  const PathTable& paths_;
  Direction direction_;
  std::deque<Entry> nodes_;
  std::vector<Climber> climbers_;
};

}  // namespace proflens
