#include "drawing/path_table.h"

#include <algorithm>
#include <array>

#include "support/escape.h"
#include "support/short_name.h"
#include "support/text.h"

namespace proflens {
namespace {

std::vector<LegendEntry> module_legend(const PathTable& paths, const Presenter& presenter) {
  constexpr std::size_t most_modules = 5;
  const Profile& profile = presenter.profile();
  std::vector<std::pair<double, ModuleId>> areas;
  for (const ModuleId module : profile.modules.ids()) areas.emplace_back(0, module);
  for (const CallNodeId node : paths.ids()) {
    const FunctionId function = paths.function(node);
    const ModuleId module = function ? profile.functions[function].module : ModuleId();
    if (module) areas[module.index()].first += paths.extent(node).width;
  }
  std::ranges::sort(areas, std::greater());
  std::vector<LegendEntry> legend;
  for (const auto& [area, module] : areas) {
    if (area == 0 || legend.size() == most_modules) break;
    legend.push_back({cut_to(printable(base_name(profile.modules[module].path)), 22), presenter.module_colour(module)});
  }
  return legend;
}

}  // namespace

PathTable::PathTable(CallTree tree) : tree_(std::move(tree)) { measure(tree_.nodes.size()); }

PathTable::PathTable(const Diff& diff) : diff_(&diff) { measure(diff.tree.nodes.size()); }

void PathTable::measure(std::size_t nodes) {
  extents_.resize(nodes);
  for (const CallNodeId node : ids()) {
    if (node != root) extents_[node].depth = extents_[parent(node)].depth + 1;
  }
  for (const CallNodeId node : ids().reversed()) {
    Extent& extent = extents_[node];
    extent.width += size_of(self(node));
    if (diff_ && diff_->tree.nodes[node].presence == Presence::removed) extent.removed += self(node).before;
    if (node == root) continue;
    Extent& above = extents_[parent(node)];
    above.width += extent.width;
    above.removed += extent.removed;
    above.height = std::max(above.height, extent.height + 1);
  }
}

Figures PathTable::figures(CallNodeId node) const {
  if (diff_) {
    const DiffNode& entry = diff_->tree.nodes[node];
    return {.function = entry.function, .self = entry.self, .inclusive = entry.inclusive, .presence = entry.presence};
  }
  const CallNode& entry = tree_.nodes[node];
  return {.function = entry.function,
          .self = {.after = entry.self},
          .inclusive = {.after = entry.inclusive},
          .origin = entry.origin,
          .inlined = entry.inlined};
}

Change PathTable::cost_through(const FunctionSet& functions) const {
  IdVector<CallNodeId, std::uint8_t> has_match(size());
  Change sum;
  for (const CallNodeId node : ids()) {
    if (node == root || !(has_match[parent(node)] || functions[function(node)])) continue;
    has_match[node] = 1;
    add_costs(sum, self(node));
  }
  return sum;
}

std::vector<FunctionId> PathTable::heaviest_path_to(FunctionId wanted) const {
  CallNodeId heaviest;
  for (const CallNodeId node : ids()) {
    if (function(node) == wanted && (!heaviest || extents_[node].width > extents_[heaviest].width)) heaviest = node;
  }
  std::vector<FunctionId> path;
  for (CallNodeId node = heaviest; node && node != root; node = parent(node)) path.push_back(function(node));
  std::ranges::reverse(path);
  return path;
}

std::vector<LegendEntry> PathTable::legend(const Presenter& presenter) const {
  std::vector<LegendEntry> entries = diff_ ? std::vector<LegendEntry>{{"worse", colours::worse},
                                                                      {"better", colours::better},
                                                                      {"noise", colours::neutral}}
                                           : module_legend(*this, presenter);
  std::array<bool, static_cast<std::size_t>(Mark::removed) + 1> used{};
  for (const CallNodeId node : ids()) used[static_cast<std::size_t>(mark_of(figures(node)))] = true;
  for (const Mark mark : {Mark::inlined, Mark::repaired, Mark::guessed, Mark::added, Mark::removed}) {
    if (!used[static_cast<std::size_t>(mark)]) continue;
    const bool paler = mark == Mark::inlined && !entries.empty();
    entries.push_back({std::string(name_of(mark)),
                       paler ? entries.front().fill.towards(colours::white, 0.55) : colours::neutral, mark});
  }
  return entries;
}

}  // namespace proflens
