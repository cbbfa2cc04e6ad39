#include "analysis/line_costs.h"

#include <algorithm>
#include <map>

#include "analysis/arc_flow.h"
#include "analysis/function_search.h"
#include "analysis/stack_walk.h"

namespace proflens {
namespace {

// Adds the cost of a stack only at its outermost entry, so that recursion is charged once.
struct OuterCost {
  Cost cost = 0;
  std::uint32_t depth = 0;

  void enter(Cost inclusive) { cost += depth++ == 0 ? inclusive : 0; }
  void leave() { --depth; }
};

struct CallSum {
  OuterCost inclusive;
  std::uint64_t calls = 0;
  bool inlined = false;
};

struct LineSum {
  Cost self = 0;
  OuterCost inclusive;
  std::map<FunctionId, CallSum> calls;
};

class LineSums {
 public:
  LineSums(const Profile& profile, std::span<const FunctionId> functions)
      : profile_(profile), wanted_(profile.functions.size()), of_location_(profile.locations.size()) {
    for (const FunctionId function : functions) wanted_[function] = true;
  }

  // Null outside the wanted functions.
  LineSum* at(LocationId id) {
    const Location& location = profile_.locations[id];
    if (!of_location_[id] && wanted_[location.function]) of_location_[id] = &lines_[{location.file, location.line}];
    return of_location_[id];
  }
  [[nodiscard]] bool wants(FunctionId function) const { return wanted_[function]; }
  [[nodiscard]] bool wants_several() const { return std::count(wanted_.begin(), wanted_.end(), true) > 1; }
  [[nodiscard]] const auto& lines() const { return lines_; }

 private:
  const Profile& profile_;
  FunctionSet wanted_;
  IdVector<LocationId, LineSum*> of_location_;
  std::map<std::pair<FileId, std::uint32_t>, LineSum> lines_;
};

void add_stacks(const Profile& profile, MetricId metric, LineSums& sums, LineCosts& costs) {
  const StackTable& stacks = profile.stacks;
  const StackWalk walk(profile, metric);
  const auto line_of = [&](StackId stack) { return stack ? sums.at(stacks.label(stack).location()) : nullptr; };
  OuterCost whole;
  walk.run(
      [&](StackId stack) {
        if (LineSum* line = line_of(stack)) {
          line->self += walk.self(stack);
          line->inclusive.enter(walk.inclusive(stack));
          whole.enter(walk.inclusive(stack));
        }
        if (LineSum* site = line_of(stacks.parent(stack))) {
          CallSum& call = site->calls[profile.function_of(stack)];
          call.inclusive.enter(walk.inclusive(stack));
          call.inlined = call.inlined || stacks.label(stack).inlined();
        }
      },
      [&](StackId stack) {
        if (LineSum* line = line_of(stack)) {
          line->inclusive.leave();
          whole.leave();
        }
        if (LineSum* site = line_of(stacks.parent(stack))) site->calls[profile.function_of(stack)].inclusive.leave();
      });
  costs.inclusive = whole.cost;
  costs.estimated = profile.stacks_are_estimated;
}

// Whether cost passes from a wanted function through others, and into a wanted function again.
bool reenters(const Profile& profile, const ArcFlow& flow, const LineSums& sums) {
  const Grouping<FunctionId, FunctionId> callees(profile.functions.size(), [&](auto add) {
    for (const ArcId id : flow.through_arc.ids()) {
      const Arc& arc = profile.graph.arcs[id.index()];
      if (flow.through_arc[id] != 0) add(profile.locations[arc.site].function, arc.callee);
    }
  });
  std::vector<FunctionId> reached;
  for (const FunctionId function : profile.functions.ids()) {
    if (sums.wants(function)) reached.push_back(function);
  }
  FunctionSet seen(profile.functions.size());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const FunctionId caller = reached[next];
    for (const FunctionId callee : callees[caller]) {
      if (sums.wants(callee) && !sums.wants(caller)) return true;
      if (sums.wants(callee) || seen[callee]) continue;
      seen[callee] = true;
      reached.push_back(callee);
    }
  }
  return false;
}

// Makes one function of the wanted ones, so that the cost below several of them counts once.
void measure_as_one(Profile profile, MetricId metric, const LineSums& sums, LineCosts& costs) {
  const FunctionId joined = profile.functions.add({});
  for (Location& location : profile.locations) {
    if (sums.wants(location.function)) location.function = joined;
  }
  for (Arc& arc : profile.graph.arcs) {
    if (sums.wants(arc.callee)) arc.callee = joined;
  }
  const ArcFlow flow = trace_arc_flow(profile, metric);
  costs.inclusive = flow.inclusive[joined];
  costs.estimated = costs.estimated || flow.estimated;
}

void add_arcs(const Profile& profile, MetricId metric, LineSums& sums, LineCosts& costs) {
  const ArcGraph& graph = profile.graph;
  const ArcFlow flow = trace_arc_flow(profile, metric);
  const Cost total = profile.metrics[metric].total;
  const auto add_within_total = [&](Cost& sum, Cost cost) {
    add_checked(sum, cost);
    if (total > 0) sum = std::min(sum, total);
  };
  for (std::size_t row = 0; row < graph.self_locations.size(); ++row) {
    const Cost cost = graph.self_costs.at(row, metric);
    if (LineSum* line = cost == 0 ? nullptr : sums.at(graph.self_locations[row])) {
      line->self += cost;
      line->inclusive.cost += cost;
    }
  }
  for (const FunctionId function : flow.from_root.ids()) {
    if (sums.wants(function)) add_within_total(costs.inclusive, flow.from_root[function]);
  }
  for (const ArcId id : flow.through_arc.ids()) {
    const Arc& arc = graph.arcs[id.index()];
    if (LineSum* line = sums.at(arc.site)) {
      add_within_total(line->inclusive.cost, flow.through_arc[id]);
      add_within_total(line->calls[arc.callee].inclusive.cost, flow.through_arc[id]);
    } else if (sums.wants(arc.callee)) {
      add_within_total(costs.inclusive, flow.through_arc[id]);
    }
  }
  costs.estimated = flow.estimated;
  if (sums.wants_several() && reenters(profile, flow, sums)) measure_as_one(profile, metric, sums, costs);
}

}  // namespace

LineCosts line_costs(const Profile& profile, MetricId metric, std::span<const FunctionId> functions) {
  LineCosts costs{.has_calls = profile.graph.has_call_counts};
  LineSums sums(profile, functions);
  (profile.has_stacks ? add_stacks : add_arcs)(profile, metric, sums, costs);
  for (const Arc& arc : profile.graph.arcs) {
    if (LineSum* line = costs.has_calls ? sums.at(arc.site) : nullptr) line->calls[arc.callee].calls += arc.calls;
  }

  for (const auto& [place, sum] : sums.lines()) {
    LineCost& line = costs.lines.emplace_back(LineCost{place.first, place.second, sum.self, sum.inclusive.cost});
    for (const auto& [callee, call] : sum.calls)
      line.calls.push_back({callee, call.inclusive.cost, call.calls, call.inlined});
    std::ranges::stable_sort(line.calls, std::greater(), &LineCall::cost);
    costs.self += sum.self;
  }
  const FileId own_file = functions.empty() ? FileId() : profile.functions[functions.front()].file;
  std::ranges::stable_sort(costs.lines, {}, [&](const LineCost& line) {
    return std::tuple(!line.file, line.file != own_file, profile.file_name(line.file));
  });
  return costs;
}

}  // namespace proflens
