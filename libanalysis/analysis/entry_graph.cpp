#include "analysis/entry_graph.h"

#include <absl/container/flat_hash_map.h>

#include "analysis/arc_flow.h"
#include "analysis/stack_walk.h"

namespace proflens {
namespace {

class GraphBuilder {
 public:
  GraphBuilder(const Profile& profile, bool plain)
      : profile_(profile),
        plain_(plain),
        self_row_(profile.locations.size(), no_row),
        last_call_(profile.locations.size(), no_row) {
    graph_.self_costs = graph_.call_costs = CostMatrix(profile.metrics.size());
    // Beside stacks, counts come from sampled branches.
    graph_.has_real_counts = profile.graph.has_call_counts && !profile.has_stacks;
    graph_.estimated = profile.stacks_are_estimated;
  }

  EntryGraph build() && {
    IdVector<ArcId, std::uint32_t> arc_rows;
    for (const Arc& arc : profile_.graph.arcs) {
      arc_rows.add(call_row(arc.site, arc.callee, !plain_ && profile_.locations[arc.site].function == arc.callee));
      graph_.calls[arc_rows.back()].count += arc.calls;
    }
    if (profile_.has_stacks) {
      IdVector<MetricId, bool> sampled(profile_.metrics.size());
      for (const Sample& sample : profile_.samples) {
        sampled[sample.metric] = true;
        add_self(profile_.stacks.label(sample.stack).location(), sample.metric, sample.weight);
      }
      for (const MetricId metric : sampled.ids()) {
        if (sampled[metric]) add_stacks(metric);
      }
    } else {
      for (const MetricId metric : profile_.metrics.ids()) add_arcs(metric, arc_rows);
    }
    return std::move(graph_);
  }

 private:
  static constexpr std::uint32_t no_row = UINT32_MAX;

  void add_stacks(MetricId metric) {
    struct Entered {
      LocationId location;
      FunctionId function;
    };
    std::vector<Entered> path(1);
    IdVector<FunctionId, std::uint32_t> depth(profile_.functions.size());
    const StackWalk walk(profile_, metric);
    walk.run(
        [&](StackId stack) {
          const LocationId site = path.back().location;
          const FunctionId function = profile_.function_of(stack);
          path.push_back({profile_.stacks.label(stack).location(), function});
          const std::uint32_t earlier_entries = depth[function]++;
          if (plain_ && !site) return;
          const std::uint32_t row = call_row(site, function, !plain_ && earlier_entries > 0);
          if (plain_ || earlier_entries < 2) add_checked(graph_.call_costs.at(row, metric), walk.inclusive(stack));
        },
        [&](StackId /*stack*/) {
          --depth[path.back().function];
          path.pop_back();
        });
  }

  void add_arcs(MetricId metric, const IdVector<ArcId, std::uint32_t>& arc_rows) {
    const ArcGraph& source = profile_.graph;
    for (std::size_t row = 0; row < source.self_locations.size(); ++row) {
      add_self(source.self_locations[row], metric, source.self_costs.at(row, metric));
    }
    if (plain_ && source.arc_costs.rows() > 0) {
      graph_.estimated = source.costs_are_estimated;
      for (const ArcId arc : arc_rows.ids())
        add_checked(graph_.call_costs.at(arc_rows[arc], metric), source.arc_costs.at(arc.index(), metric));
      return;
    }
    const ArcFlow flow = trace_arc_flow(profile_, metric);
    graph_.estimated = graph_.estimated || flow.estimated;
    for (const ArcId arc : arc_rows.ids()) graph_.call_costs.at(arc_rows[arc], metric) += flow.through_arc[arc];
    for (const FunctionId function : profile_.functions.ids()) {
      if (plain_ || flow.from_root[function] == 0) continue;
      const std::uint32_t row = call_row({}, function, false);
      graph_.call_costs.at(row, metric) += flow.from_root[function];
    }
  }

  void add_self(LocationId location, MetricId metric, Cost cost) {
    std::uint32_t& row = self_row_[location];
    if (row == no_row) {
      row = graph_.self_locations.size();
      graph_.self_locations.push_back(location);
      graph_.self_costs.add_row();
    }
    graph_.self_costs.at(row, metric) += cost;
  }

  std::uint32_t call_row(LocationId site, FunctionId callee, bool reenters) {
    // Most sites have one callee, so most look-ups end here.
    if (site && last_call_[site] != no_row) {
      const EntryGraph::Call& last = graph_.calls[last_call_[site]];
      if (last.callee == callee && last.reenters == reenters) return last_call_[site];
    }
    const std::uint64_t key = std::uint64_t{site.index()} << 32 | callee.index() << 1 | (reenters ? 1 : 0);
    const auto [entry, added] = call_rows_.try_emplace(key, graph_.calls.size());
    if (added) {
      graph_.calls.push_back({site, callee, reenters});
      graph_.call_costs.add_row();
    }
    if (site) last_call_[site] = entry->second;
    return entry->second;
  }

  const Profile& profile_;
  bool plain_;
  EntryGraph graph_;
  IdVector<LocationId, std::uint32_t> self_row_;
  IdVector<LocationId, std::uint32_t> last_call_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> call_rows_;
};

}  // namespace

EntryGraph build_entry_graph(const Profile& profile) { return GraphBuilder(profile, false).build(); }
EntryGraph build_plain_graph(const Profile& profile) { return GraphBuilder(profile, true).build(); }

}  // namespace proflens
