#include "drawing/flame_tree.h"

#include <algorithm>

namespace proflens {

FlameTree::FlameTree(const PathTable& paths, Direction direction) : paths_(paths), direction_(direction) {
  if (direction == Direction::bottom_up) {
    for (const CallNodeId node : paths.ids()) {
      if (size_of(paths.self(node)) != 0) climbers_.push_back({node, node, {}});
    }
  }
  nodes_.push_back({.node = {.figures = paths.figures(PathTable::root), .extent = paths.extent(PathTable::root)},
                    .last = static_cast<std::uint32_t>(climbers_.size())});
}

std::vector<FlameTree::Entry> FlameTree::callees_of(const Entry& entry) const {
  std::vector<Entry> children;
  children.reserve(paths_.children(CallNodeId(entry.first)).size());
  for (const CallNodeId child : paths_.children(CallNodeId(entry.first))) {
    children.push_back(
        {.node = {.figures = paths_.figures(child), .extent = paths_.extent(child)}, .first = child.index()});
  }
  return children;
}

FlameTree::Entry FlameTree::merge_climbers(std::uint32_t first, std::uint32_t last, const FlameNode& parent) const {
  Entry entry{.first = first, .last = last};
  const Figures leaf = paths_.figures(climbers_[first].leaf);
  Figures& sum = entry.node.figures = {
      .function = climbers_[first].function, .presence = leaf.presence, .inlined = true, .has_self = false};
  PathTable::Extent& extent = entry.node.extent = {.depth = parent.extent.depth + 1};
  for (const Climber& climber : std::span(climbers_).subspan(first, last - first)) {
    const Figures end = paths_.figures(climber.leaf);
    const Figures frame = paths_.figures(climber.at);
    add_costs(sum.inclusive, end.self);
    if (end.presence != sum.presence) sum.presence = Presence::both;
    sum.origin = std::max(sum.origin, frame.origin);
    sum.inlined = sum.inlined && frame.inlined;
    extent.width += size_of(end.self);
    if (end.presence == Presence::removed) extent.removed += end.self.before;
    extent.height = std::max(extent.height, paths_.extent(climber.at).depth - 1);
  }
  if (!paths_.diff()) return entry;
  // A comparison tests functions and whole paths. Any other sum has no verdict.
  const Change& above = parent.figures.inclusive;
  if (extent.depth == 1) {
    const FunctionChange& function = paths_.diff()->functions[sum.function];
    sum.inclusive = function.self;
    sum.presence = function.presence;
  } else if (above.before == sum.inclusive.before && above.after == sum.inclusive.after) {
    sum.inclusive = above;
    sum.tested = parent.figures.tested;
  } else if (last - first == 1) {
    sum.inclusive = leaf.self;
  } else {
    sum.tested = false;
  }
  return entry;
}

std::vector<FlameTree::Entry> FlameTree::callers_of(const Entry& entry) {
  const auto climbers = std::span(climbers_).subspan(entry.first, entry.last - entry.first);
  for (Climber& climber : climbers) {
    if (entry.node.parent) climber.at = paths_.parent(climber.at);
    climber.function = paths_.function(climber.at);
  }
  // Those that reached the root have no function, and come last.
  if (!std::ranges::is_sorted(climbers, {}, &Climber::function))
    std::ranges::stable_sort(climbers, {}, &Climber::function);
  std::vector<Entry> children;
  for (std::uint32_t first = entry.first, last = first; first < entry.last && climbers_[first].function; first = last) {
    while (last < entry.last && climbers_[last].function == climbers_[first].function) ++last;
    children.push_back(merge_climbers(first, last, entry.node));
  }
  return children;
}

const FlameTree::Entry& FlameTree::expanded(FlameNodeId node) {
  Entry& entry = nodes_[node.index()];
  if (entry.first_child) return entry;
  std::vector<Entry> children = direction_ == Direction::top_down ? callees_of(entry) : callers_of(entry);
  const auto width_of = [](const Entry& child) { return child.node.extent.width; };
  if (!std::ranges::is_sorted(children, std::greater(), width_of))
    std::ranges::stable_sort(children, std::greater(), width_of);
  Cost removed = 0;
  for (const Entry& child : children) removed += child.node.extent.removed;
  entry.first_child = FlameNodeId(nodes_.size());
  double start = entry.node.start;
  for (Entry& child : children) {
    child.node.parent = node;
    child.node.row = entry.children++;
    child.node.start = start;
    child.node.removed_onwards = removed;
    removed -= child.node.extent.removed;
    start += child.node.extent.width;
    nodes_.push_back(child);
  }
  return entry;
}

std::uint32_t FlameTree::child_count(FlameNodeId node) { return expanded(node).children; }

FlameNodeId FlameTree::child(FlameNodeId node, std::uint32_t row) {
  return FlameNodeId(expanded(node).first_child.index() + row);
}

FlameNodeId FlameTree::follow(std::span<const FunctionId> path) {
  FlameNodeId node = root;
  for (const FunctionId function : path) {
    std::uint32_t row = 0;
    while (row < child_count(node) && (*this)[child(node, row)].figures.function != function) ++row;
    if (row == child_count(node)) break;
    node = child(node, row);
  }
  return node;
}

std::vector<FunctionId> FlameTree::path_to(FlameNodeId node) const {
  std::vector<FunctionId> path;
  for (; node != root; node = (*this)[node].parent) path.push_back((*this)[node].figures.function);
  std::ranges::reverse(path);
  return path;
}

FlameLayout FlameTree::lay_out(const FlameWindow& window) {
  FlameLayout layout;
  const auto end_of = [](const Entry& entry) { return entry.node.start + entry.node.extent.width; };
  for (std::vector<FlameNodeId> pending{root}; !pending.empty();) {
    const FlameNodeId id = pending.back();
    pending.pop_back();
    const FlameNode& node = (*this)[id];
    const std::uint32_t depth = node.extent.depth;
    if (depth >= window.first_depth) layout.boxes.push_back({id, node.start, node.extent.width});
    layout.levels = std::max(layout.levels, depth + 1 + (depth == window.last_depth ? node.extent.height : 0));
    if (depth == window.last_depth || node.extent.height == 0) continue;

    const Entry& entry = expanded(id);
    const std::uint32_t last = entry.first_child.index() + entry.children;
    const auto first = nodes_.begin() + entry.first_child.index();
    const auto in_sight = std::partition_point(first, first + entry.children,
                                               [&](const Entry& child) { return end_of(child) <= window.from; });
    for (auto at = static_cast<std::uint32_t>(in_sight - nodes_.begin()); at < last; ++at) {
      const FlameNode& child = nodes_[at].node;
      if (child.start >= window.to || child.extent.width == 0) break;
      if (child.extent.width >= window.narrowest) {
        pending.emplace_back(at);
        continue;
      }
      layout.levels = std::max(layout.levels, depth + 2);
      if (depth + 1 >= window.first_depth) {
        layout.boxes.push_back({FlameNodeId(at), child.start, end_of(nodes_[last - 1]) - child.start, last - at});
      }
      break;
    }
  }
  return layout;
}

}  // namespace proflens
